package lifecycle

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// maxLiveList is how many objects the API server lists in a few hundredths of a second.
const maxLiveList = 100

// lister is whom to ask for a namespace's objects of some kinds: the API server, which has what was
// written a moment ago, unless those of a kind are too many for that.
func (r Reader) lister(ctx context.Context, namespace string, kinds ...v1alpha1.List) client.Reader {
	if _, cached := r.Cache.(cache.Cache); !cached {
		return r.Live
	}
	for _, kind := range kinds {
		first := v1alpha1.Clone(kind)
		err := r.Cache.List(ctx, first, client.InNamespace(namespace), client.Limit(maxLiveList+1), client.UnsafeDisableDeepCopy)
		if err == nil && meta.LenList(first) > maxLiveList {
			return r.Cache
		}
	}
	return r.Live
}

// count asks the API server how many objects of a kind a namespace has, or gives 0 if it does not say.
func count(ctx context.Context, live client.Reader, namespace string, kind v1alpha1.List) int {
	if err := live.List(ctx, kind, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return 0
	}
	return meta.LenList(kind) + int(ptr.Deref(kind.GetRemainingItemCount(), 0))
}

// List gives a namespace's objects of the kind of an empty list, by name. They may be a cache's own.
func List[T v1alpha1.Object](ctx context.Context, r Reader, namespace string, kind v1alpha1.List) (objects []T, err error) {
	err = list(ctx, r.lister(ctx, namespace, kind), namespace, kind, func(object v1alpha1.Object) { objects = append(objects, object.(T)) })
	slices.SortFunc(objects, func(a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return objects, err
}

// Users lists the working copies and then the versions that pin an id.
func (r Reader) Users(ctx context.Context, namespace string, name Name) (users []v1alpha1.Member, err error) {
	for _, newList := range []func(v1alpha1.Family) v1alpha1.List{v1alpha1.Family.NewWorkingCopyList, v1alpha1.Family.NewVersionList} {
		for _, family := range v1alpha1.Families {
			first, kind := len(users), newList(family)
			err := list(ctx, r.lister(ctx, namespace, kind), namespace, kind, func(object v1alpha1.Object) {
				if slices.Contains(needsOf(object), name) {
					users = append(users, object.(v1alpha1.Member))
				}
			}, Needing(name))
			if err != nil {
				return nil, err
			}
			slices.SortFunc(users[first:], func(a, b v1alpha1.Member) int { return cmp.Compare(a.GetName(), b.GetName()) })
		}
	}
	return users, nil
}

// VersionsOf lists an id's versions from the cache, in order.
func (r Reader) VersionsOf(ctx context.Context, namespace string, name Name) ([]v1alpha1.Version, error) {
	return versionsOf(ctx, r.Cache, namespace, name)
}

func versionsOf(ctx context.Context, from client.Reader, namespace string, name Name) (versions []v1alpha1.Version, err error) {
	err = list(ctx, from, namespace, v1alpha1.FamilyOf(name.Kind).NewVersionList(), func(object v1alpha1.Object) {
		if version := object.(v1alpha1.Version); NameOf(version) == name {
			versions = append(versions, v1alpha1.Clone(version))
		}
	}, named(name))
	slices.SortFunc(versions, func(a, b v1alpha1.Version) int { return compareRefs(v1alpha1.RefOf(a), v1alpha1.RefOf(b)) })
	return versions, err
}

// list visits a namespace's objects of one kind. They may be a cache's own. Only a cache has indexes
// to narrow them by: the API server gives all.
func list(ctx context.Context, from client.Reader, namespace string, objects v1alpha1.List, visit func(v1alpha1.Object), narrowing ...client.ListOption) error {
	options := []client.ListOption{client.InNamespace(namespace), client.UnsafeDisableDeepCopy}
	if _, cached := from.(cache.Cache); cached {
		options = append(options, narrowing...)
	}
	if err := from.List(ctx, objects, options...); err != nil {
		return err
	}
	return meta.EachListItem(objects, func(object runtime.Object) error {
		visit(object.(v1alpha1.Object))
		return nil
	})
}
