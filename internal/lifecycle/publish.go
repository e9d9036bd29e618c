package lifecycle

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// publish makes the objects show what was decided: versions first, each after all that it pins, so
// that nothing shows as released before what it needs does. One object's failure holds back only
// those that depend on it.
func (p *pass) publish(ctx context.Context) {
	behind := map[v1alpha1.Ref]bool{}
	lagging := map[Name]bool{}
	for _, ref := range p.snapshot.dependenciesFirst() {
		version := p.snapshot.versions[ref]
		behind[ref] = slices.ContainsFunc(version.Definition().Pins(), func(pin v1alpha1.Ref) bool { return behind[pin] })
		if !behind[ref] {
			err := p.publishVersion(ctx, version)
			behind[ref] = err != nil
			p.postpone(err)
		}
		lagging[nameIn(ref)] = lagging[nameIn(ref)] || behind[ref]
	}
	for name, workingCopy := range p.snapshot.copies {
		if !lagging[name] {
			p.postpone(p.publishCopy(ctx, workingCopy))
		}
	}
	for _, request := range p.snapshot.requests {
		if !lagging[nameIn(request.Spec.Draft.Normal())] && !p.unfiled[request.UID] {
			p.postpone(p.publishRequest(ctx, request))
		}
	}
}

func (p *pass) publishRequest(ctx context.Context, request *v1alpha1.ReleaseRequest) error {
	status := p.requestStatus(request)
	if equality.Semantic.DeepEqual(status, request.Status) {
		return nil
	}
	request = request.DeepCopy()
	request.Status = status
	return p.writeStatus(ctx, request)
}

func (p *pass) publishVersion(ctx context.Context, version v1alpha1.Version) (err error) {
	release, committed := p.ledger.of(version)
	if p.offline != nil && (committed || version.Observed().Locked) {
		return nil
	}
	var status v1alpha1.VersionStatus
	if committed {
		status = p.releasedStatus(version, release)
		if version, err = withReceipt(ctx, p, version, release); err != nil {
			return err
		}
	} else {
		status = p.pendingStatus(version)
	}
	if equality.Semantic.DeepEqual(&status, version.Observed()) {
		return nil
	}
	version = v1alpha1.Clone(version)
	*version.Observed() = status
	return p.writeStatus(ctx, version)
}

func (p *pass) publishCopy(ctx context.Context, workingCopy v1alpha1.WorkingCopy) (err error) {
	status := p.copyStatus(workingCopy)
	if workingCopy.Release() != nil && status.State == v1alpha1.StateReleased && p.offline == nil {
		if workingCopy, err = withReceipt(ctx, p, workingCopy, p.ledger.current(NameOf(workingCopy))); err != nil {
			return err
		}
	}
	if equality.Semantic.DeepEqual(&status, workingCopy.Observed()) {
		return nil
	}
	workingCopy = v1alpha1.Clone(workingCopy)
	*workingCopy.Observed() = status
	return p.writeStatus(ctx, workingCopy)
}

// withReceipt gives an object the receipt of a release, unless it has it.
func withReceipt[T v1alpha1.Member](ctx context.Context, p *pass, member T, release record.Release) (T, error) {
	keys, err := p.keeper.keyring(ctx, false)
	if err != nil {
		return member, err
	}
	if has, ok := parseReceipt(member); ok && has.Ref == release.Ref && has.Changed.Equal(release.Changed) && keys.verifies(has) {
		return member, nil
	}
	signed := v1alpha1.Clone(member)
	v1alpha1.Annotate(signed, v1alpha1.AnnotationReceipt, keys.sign(p.snapshot.Workspace.Name, release))
	return signed, p.keeper.Cluster.Patch(ctx, signed, client.MergeFromWithOptions(member, client.MergeFromWithOptimisticLock{}))
}

// writeStatus fails unless the object is still the one that was read.
func (p *pass) writeStatus(ctx context.Context, object v1alpha1.Object) error {
	if err := p.keeper.Cluster.Status().Update(ctx, object); err != nil {
		return err
	}
	p.snapshot.put(object)
	return nil
}
