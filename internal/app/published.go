package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// Published is what the workspaces publish, made ready to be called. Each part is worked out when
// it is first needed, and forgotten when any object that it could depend on changes.
type Published struct {
	workspaces *workspace.Directory
	answers    *answerCache

	sites sync.Map // of *lazy[*site], by namespace
	// paths outlast a site, since only a change to an Endpoint bears on them.
	paths sync.Map // of *lazy[[]heldPath], by namespace
	// shared, under one key, are every workspace's paths that allow other origins.
	shared sync.Map // of *lazy[[]heldPath]
}

// NewPublished follows the objects in the workspaces' cache.
func NewPublished(ctx context.Context, workspaces *workspace.Directory, informers cache.Informers) (*Published, error) {
	p := &Published{workspaces: workspaces, answers: newAnswerCache()}
	forget := toolscache.ResourceEventHandlerFuncs{AddFunc: p.forget, DeleteFunc: p.forget, UpdateFunc: func(_, after any) { p.forget(after) }}
	for _, kind := range append(lifecycle.PublishedKinds(), &corev1.Namespace{}, dispatch.SecretMetadata()) {
		informer, err := informers.GetInformer(ctx, kind)
		if err != nil {
			return nil, err
		}
		if _, err := informer.AddEventHandler(forget); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// forget is called once the cache has the change. An entry is put in before it is worked out, so
// none that has missed a change stays.
func (p *Published) forget(changed any) {
	if missed, ok := changed.(toolscache.DeletedFinalStateUnknown); ok {
		changed = missed.Obj
	}
	switch object := changed.(type) {
	case *corev1.Namespace:
		p.paths.Delete(object.Name)
		p.sites.Delete(object.Name)
	case *v1alpha1.Endpoint:
		p.paths.Delete(object.Namespace)
		p.sites.Delete(object.Namespace)
		p.shared.Clear()
	case client.Object:
		p.sites.Delete(object.GetNamespace())
	}
}

// lazy keeps what its first load gives, unless that is a failure which may pass by itself.
type lazy[T any] struct {
	mu     sync.Mutex
	loaded bool
	value  T
	err    error
}

func (l *lazy[T]) get(ctx context.Context, load func(context.Context) (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.loaded {
		ctx, cancel := context.WithTimeout(ctx, operationTimeout)
		defer cancel()
		l.value, l.err = load(ctx)
		l.loaded = fault.CodeOf(l.err) != fault.Internal
	}
	return l.value, l.err
}

func lazyAt[T any](entries *sync.Map, key string) *lazy[T] {
	entry, found := entries.Load(key)
	if !found {
		entry, _ = entries.LoadOrStore(key, &lazy[T]{})
	}
	return entry.(*lazy[T])
}

// site is one workspace's Endpoints that hold their paths.
type site struct {
	workspace *workspace.Workspace
	routes    []*route
}

type heldPath struct {
	*v1alpha1.Endpoint
	pattern endpoint.Pattern
}

type route struct {
	heldPath
	release lazy[*publishedRelease]
}

// publishedRelease is the pipeline that answers for an Endpoint.
type publishedRelease struct {
	*lifecycle.Resolved
	planner *plan.Planner
	// fingerprint changes with all but the values that decides an answer.
	fingerprint [sha256.Size]byte
}

// siteOf is that of a key's own workspace, which is why no other can take its paths.
func (p *Published) siteOf(ctx context.Context, credential *Credential) (*site, error) {
	s, err := lazyAt[*site](&p.sites, credential.Home).get(ctx, func(ctx context.Context) (*site, error) {
		w, err := p.workspaces.Get(ctx, credential.Home)
		if err != nil {
			return nil, err
		}
		paths, err := p.pathsOf(ctx, credential.Home)
		s := &site{w, make([]*route, len(paths))}
		for i, path := range paths {
			s.routes[i] = &route{heldPath: path}
		}
		return s, err
	})
	if apierrors.IsNotFound(err) || err == nil && s.workspace.UID != credential.HomeUID {
		return nil, credential.orphaned()
	}
	return s, err
}

func (p *Published) pathsOf(ctx context.Context, namespace string) ([]heldPath, error) {
	return lazyAt[[]heldPath](&p.paths, namespace).get(ctx, func(ctx context.Context) ([]heldPath, error) {
		all, err := p.list(ctx, namespace)
		conflicts := endpoint.Conflicts(all)
		return parsePaths(all, func(e *v1alpha1.Endpoint) bool { return conflicts[e.Name] == nil }), err
	})
}

// list gives the cache's own objects.
func (p *Published) list(ctx context.Context, namespace string) ([]v1alpha1.Endpoint, error) {
	var list v1alpha1.EndpointList
	err := p.workspaces.Cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	return list.Items, err
}

func parsePaths(all []v1alpha1.Endpoint, wanted func(*v1alpha1.Endpoint) bool) (paths []heldPath) {
	for i := range all {
		if pattern, err := endpoint.Parse(all[i].Spec.Path); err == nil && all[i].DeletionTimestamp == nil && wanted(&all[i]) {
			paths = append(paths, heldPath{&all[i], pattern})
		}
	}
	return paths
}

// find is nil if there is no such route.
func (s *site) find(wanted func(*route) bool) *route {
	if at := slices.IndexFunc(s.routes, wanted); at >= 0 {
		return s.routes[at]
	}
	return nil
}

// releaseOf fails unless a route's pipeline is released and read-only as things stand.
func (p *Published) releaseOf(ctx context.Context, r *route) (*publishedRelease, error) {
	release, err := r.release.get(ctx, func(ctx context.Context) (*publishedRelease, error) {
		pipeline, err := lifecycle.Reader{Directory: p.workspaces}.ResolvePublished(ctx, r.Endpoint)
		if err != nil {
			return nil, err
		}
		return &publishedRelease{pipeline, plan.NewPlanner(pipeline.Catalog), p.fingerprint(ctx, r, pipeline)}, nil
	})
	if _, waits := errors.AsType[*lifecycle.Wait](err); waits {
		err = fault.EndpointNotReleased.Default(err)
	}
	return release, err
}

// fingerprint has the Secrets' versions too, since a new URL may be another database, or a role that sees less.
func (p *Published) fingerprint(ctx context.Context, r *route, pipeline *lifecycle.Resolved) [sha256.Size]byte {
	decisive := fmt.Appendln(nil, r.UID, r.Generation, pipeline.Digest, pipeline.Catalog.Calendar())
	for _, name := range plan.Datasources(pipeline.Definition, pipeline.Catalog) {
		spec, _ := pipeline.Catalog.Datasource(name) // The pipeline is valid.
		decisive = append(decisive, wire.Marshal(spec)...)
		for _, name := range dispatch.SecretsOf(spec) {
			secret := dispatch.SecretMetadata()
			_ = p.workspaces.Cache.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, secret) // One that is gone has no version.
			decisive = fmt.Appendln(decisive, secret.UID, secret.ResourceVersion)
		}
	}
	return sha256.Sum256(decisive)
}

// AllowsOrigin reports whether some workspace's Endpoint at a path lets an origin's pages call it.
// A preflight has no key to say whose is meant. It grants nothing: the call itself is asked again.
func (p *Published) AllowsOrigin(ctx context.Context, segments []string, origin string) bool {
	shared, _ := lazyAt[[]heldPath](&p.shared, "").get(ctx, func(ctx context.Context) ([]heldPath, error) { // Without them, none does.
		all, err := p.list(ctx, corev1.NamespaceAll)
		return parsePaths(all, func(e *v1alpha1.Endpoint) bool { return len(e.Spec.CORS.Origins) > 0 }), err
	})
	return slices.ContainsFunc(shared, func(path heldPath) bool { return path.pattern.Matches(segments) && path.allows(origin) })
}

func (h heldPath) allows(origin string) bool {
	return slices.Contains(h.Spec.CORS.Origins, origin) || slices.Contains(h.Spec.CORS.Origins, "*")
}
