package lifecycle

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	// recordTimeout keeps a record that does not answer from holding drafts' statuses back.
	recordTimeout = 5 * time.Second
	writesAtOnce  = 8
)

// Ledgers is the part of the record that holds releases.
type Ledgers interface {
	Releases(ctx context.Context, workspace types.UID) ([]record.Release, int64, error)
	Commit(ctx context.Context, workspace types.UID, revision int64, releases []record.Release, events []record.AuditEvent) error
}

// Keeper carries out what a workspace's objects ask for. It works on a whole workspace at a time,
// since a release spans families, and every commit there takes the same lock.
type Keeper struct {
	Reader
	Cluster client.Client
	Record  Ledgers
	Checks  CheckRunner
	// KeyNamespace is where the keys of receipts are kept.
	KeyNamespace string
	// Wake asks for Keep to be called again, when a workspace's checks or reviews have news.
	Wake func(namespace string)

	memories sync.Map // of *memory, by namespace

	keysMu sync.Mutex
	keys   keyring
}

// memory is what outlasts one pass over a workspace. Losing it only repeats work.
type memory struct {
	validity validity
	trials   *trials
	reviews  *reviews
}

// pass is one look at a workspace.
type pass struct {
	facts
	keeper *Keeper
	// offline is why the record cannot be used, or nil.
	offline error
	// held says, of each object that this pass has tried to hold, whether it could.
	held map[types.UID]bool
	// unfiled has the approved ReleaseRequests whose versions could not be made yet.
	unfiled map[types.UID]bool
	// errs are the failures that did not stop the pass.
	errs []error
}

// Keep brings one workspace up to date. It may stop, or be killed, at any point: the next call
// finds what was committed in the record, and rolls the objects forward. Calls for one namespace
// must not overlap, and ctx must last as long as checks may run.
func (k *Keeper) Keep(ctx context.Context, namespace string) error {
	p, err := k.begin(ctx, namespace)
	if p == nil {
		return err
	}
	mem := k.remember(namespace)
	mem.validity.nextPass()
	p.problems = func(member v1alpha1.Member, catalog bodies) fault.Problems {
		return mem.validity.problems(p.snapshot, member, catalog)
	}
	p.trial = func(version v1alpha1.Version) trial {
		if t, done := concluded(version); done {
			return t
		}
		if !p.online() {
			return trial{err: fault.RecordUnavailable.Errorf("the record cannot be used at the moment")}
		}
		return mem.trials.of(ctx, version, frozen{p.snapshot})
	}

	p.fence(ctx)
	if err := p.retireDeleted(ctx); err != nil {
		return err
	}
	p.fileRequests(ctx)
	if err := p.recoverReceipts(ctx); err != nil {
		return err
	}
	p.releasePending(ctx)
	p.act(ctx)
	mem.trials.sweep()
	p.publish(ctx)
	mem.reviews.sweep()
	return errors.Join(append(p.errs, record.Cause(p.offline))...)
}

// begin reads the objects before the ledger, so that no status is ever ahead of what it is
// compared with. It returns nil for a namespace that is gone or going.
func (k *Keeper) begin(ctx context.Context, namespace string) (*pass, error) {
	workspace, err := k.Get(ctx, namespace)
	if apierrors.IsNotFound(err) || err == nil && workspace.Terminating {
		k.forget(namespace)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	s, err := k.all(ctx, workspace)
	if err != nil {
		return nil, err
	}
	p := &pass{
		keeper: k, held: map[types.UID]bool{}, unfiled: map[types.UID]bool{},
		facts: facts{snapshot: s, verdicts: map[v1alpha1.Ref]verdict{}},
	}
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	releases, revision, err := k.Record.Releases(ctx, workspace.UID)
	if p.ledger = newLedger(releases, revision); err != nil {
		p.ledger, p.offline = publishedLedger(s), err
	}
	return p, nil
}

func (k *Keeper) remember(namespace string) *memory {
	wake := func() { k.Wake(namespace) }
	mem, _ := k.memories.LoadOrStore(namespace, &memory{
		trials: newTrials(k.Checks, namespace, wake), reviews: &reviews{wake: wake, running: map[types.UID]*runningReview{}},
	})
	return mem.(*memory)
}

func (k *Keeper) forget(namespace string) {
	if mem, found := k.memories.LoadAndDelete(namespace); found {
		mem.(*memory).trials.stopAll()
	}
}

// keyring returns the keys of receipts. Fresh reads them again, to find one that was just restored.
func (k *Keeper) keyring(ctx context.Context, fresh bool) (keyring, error) {
	k.keysMu.Lock()
	defer k.keysMu.Unlock()
	if k.keys == nil || fresh {
		keys, err := loadKeyring(ctx, k.Live, k.Cluster, k.KeyNamespace)
		if err != nil {
			return nil, err
		}
		k.keys = keys
	}
	return k.keys, nil
}

// writeAll makes writes side by side, and returns the items whose writes succeeded. It keeps the
// failures for the end of the pass, but for those of a stale cache: the event that refreshes the
// cache starts the next pass anyway.
func writeAll[T any](p *pass, items []T, write func(T) error) (written []T) {
	errs := make([]error, len(items))
	workqueue.ParallelizeUntil(context.Background(), writesAtOnce, len(items), func(i int) { errs[i] = write(items[i]) })
	for i, err := range errs {
		switch {
		case err == nil:
			written = append(written, items[i])
		case !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) && !apierrors.IsNotFound(err):
			p.errs = append(p.errs, err)
		}
	}
	return written
}
