package lifecycle

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// The indexes of a cache. Their keys are Names.
const (
	// byName has each version under its id, and each LakeTable under its TableKey.
	byName = "name"
	// byNeed has each object under all that it refers to.
	byNeed = "need"
)

// The kinds of Name that are no family's.
const (
	kindDatasource = "Datasource"
	kindRequest    = "ReleaseRequest"
)

// Index lets a cache find the versions of an id, and what refers to it, without going through the
// workspace. A Reader's cache must have been given to it.
func Index(ctx context.Context, cache client.FieldIndexer, others ...client.Object) error {
	errs := []error{cache.IndexField(ctx, &v1alpha1.LakeTable{}, byName, func(object client.Object) []string {
		return []string{TableKey(object.(*v1alpha1.LakeTable))}
	})}
	for _, family := range v1alpha1.Families {
		others = append(others, family.NewWorkingCopy(), family.NewVersion())
		errs = append(errs, cache.IndexField(ctx, family.NewVersion(), byName, func(object client.Object) []string {
			return []string{NameOf(object.(v1alpha1.Version)).String()}
		}))
	}
	for _, kind := range others {
		errs = append(errs, cache.IndexField(ctx, kind, byNeed, func(object client.Object) (keys []string) {
			for _, name := range needsOf(object) {
				keys = append(keys, name.String())
			}
			return keys
		}))
	}
	return errors.Join(errs...)
}

// needsOf names the ids and the Datasources that an object refers to directly.
func needsOf(object v1alpha1.Object) (names []Name) {
	var refs []v1alpha1.Ref
	switch object := object.(type) {
	case v1alpha1.Member:
		refs = object.Definition().Pins()
		for _, datasource := range v1alpha1.DatasourcesOf(object.Definition()) {
			names = append(names, Name{kindDatasource, datasource})
		}
	case *v1alpha1.ReleaseRequest:
		for _, reviewed := range append(slices.Clip(object.Spec.Dependencies), object.Spec.Draft) {
			refs = append(refs, reviewed.Normal())
		}
	case *v1alpha1.Endpoint:
		refs = append(refs, object.Spec.Pipeline.Ref(v1alpha1.KindPipeline))
	case v1alpha1.Recurring:
		refs = append(refs, object.Recurrence().Pipeline.Ref(v1alpha1.KindPipeline))
	}
	for _, ref := range refs {
		names = append(names, nameIn(ref))
	}
	return names
}

func named(name Name) client.MatchingFields { return client.MatchingFields{byName: name.String()} }

// Needing chooses, in a cache, the objects that refer to an id.
func Needing(name Name) client.MatchingFields { return client.MatchingFields{byNeed: name.String()} }

// keptName is the Name under which a Keeper knows an object.
func keptName(object v1alpha1.Object) Name {
	switch object := object.(type) {
	case v1alpha1.Member:
		return NameOf(object)
	case *v1alpha1.ReleaseRequest:
		return Name{kindRequest, object.Name}
	default:
		return Name{kindDatasource, object.GetName()}
	}
}
