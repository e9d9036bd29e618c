package bump

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

const (
	keptFile   = "versions.yaml"
	keptHeader = "# Written by dp bump: the older versions that something still pins. Do not edit it.\n"
)

// keep writes the manifests of the pinned versions that no other file has.
func (b *bumper) keep(path string) error {
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ours := err == nil && bytes.HasPrefix(before, []byte(strings.TrimSpace(keptHeader)))
	if err == nil && !ours {
		return fault.BumpFailed.Errorf("%s is where older versions are kept, and dp bump did not write it: give that file another name", path)
	}
	for _, member := range parse(path, before).members {
		b.add(member)
	}
	kept, err := b.stillPinned()
	if err != nil || len(kept) == 0 && !ours {
		return err
	}
	documents, err := manifest.Encode(kept...)
	after := append([]byte(keptHeader), documents...)
	if !bytes.Equal(bytes.ReplaceAll(before, []byte("\r\n"), []byte("\n")), after) {
		b.plan.Files[path] = after
		b.note("%s: keeps %d of the older versions", path, len(kept))
	}
	return err
}

func (b *bumper) stillPinned() ([]v1alpha1.Version, error) {
	present, drafts := map[numbered]bool{}, map[name]bool{}
	var pins []numbered
	for _, f := range b.files {
		pins = append(pins, f.scheduled...)
		for _, member := range f.members {
			number, declared := numberOf(member)
			present[number], pins = true, append(pins, pinsOf(member)...)
			drafts[nameOf(member)] = drafts[nameOf(member)] || !declared
		}
	}
	kept := map[numbered]v1alpha1.Version{}
	for ; len(pins) > 0; pins = pins[1:] {
		switch pin := pins[0]; {
		case present[pin] || kept[pin] != nil:
		case b.bodies[pin] != nil:
			kept[pin] = manifestOf(pin, b.bodies[pin])
			pins = append(pins, pinsOf(kept[pin])...)
		case !drafts[pin.name]:
			return nil, fault.BumpFailed.Errorf("%s %s v%d is pinned, but neither the files nor their history have it", pin.kind, pin.id, pin.version)
		}
	}
	return slices.SortedFunc(maps.Values(kept), func(a, b v1alpha1.Version) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.Family(), b.Family()), cmp.Compare(a.GetName(), b.GetName()))
	}), nil
}

// manifestOf keeps the reason that a version was released with, so that a new cluster releases it too.
func manifestOf(number numbered, body v1alpha1.Member) v1alpha1.Version {
	version := v1alpha1.FamilyOf(number.kind).NewVersion()
	version.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(number.kind + "Version"))
	version.SetNamespace(number.namespace)
	version.SetName(v1alpha1.VersionName(number.id, number.version))
	// Older releases in the cluster go on pinning it after it leaves the repository, and admission
	// would refuse the applier's deletion for good.
	version.SetAnnotations(map[string]string{
		"kustomize.toolkit.fluxcd.io/prune": "disabled",
		"argocd.argoproj.io/sync-options":   "Prune=false",
	})
	request := version.Request()
	request.Pin = v1alpha1.Pin{ID: number.id, Version: number.version}
	switch body := body.(type) {
	case v1alpha1.Version:
		request.Reason = body.Request().Reason
	case v1alpha1.WorkingCopy:
		request.Reason = body.Release().Reason
	}
	v1alpha1.CopyDefinition(version, body)
	return version
}
