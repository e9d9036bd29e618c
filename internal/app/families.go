package app

import (
	"context"
	"reflect"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

// familyCall is a call on one of the versioned families.
type familyCall struct {
	*Call
	family v1alpha1.Family
}

func (c familyCall) name(id string) lifecycle.Name {
	return lifecycle.Name{Kind: c.family.Kind, ID: v1alpha1.ID(id)}
}

// collectionOf is the path of a family's routes, such as /parameter-sets.
func collectionOf(family v1alpha1.Family) string {
	return "/" + strings.ReplaceAll(family.Prefix, "_", "-") + "s"
}

// defineFor adds one family's operation. Its name and its route are completed with the family's,
// and {kind} in its summary is replaced.
func defineFor[In, Out any](family v1alpha1.Family, op Operation, run func(familyCall, context.Context, *In) (Out, error)) {
	method, path, _ := strings.Cut(op.Route, " ")
	op.Name, op.Route = family.Prefix+"s_"+op.Name, method+" "+collectionOf(family)+path
	op.Summary = strings.ReplaceAll(op.Summary, "{kind}", strings.ReplaceAll(family.Prefix, "_", " "))
	op.Definition = reflect.TypeOf(family.NewWorkingCopy().Definition()).Elem()
	define(op, func(c *Call, ctx context.Context, in *In) (Out, error) { return run(familyCall{c, family}, ctx, in) })
}

func init() {
	for _, family := range v1alpha1.Families {
		defineReading(family)
		defineDrafting(family)
		defineReleasing(family)
	}
}

func defineReading(f v1alpha1.Family) {
	defineFor(f, Operation{
		Name: "list", Route: "GET", Permission: access.Read(f), Reach: Clients,
		Summary: "List or search {kind}s, and the folders below a prefix.",
	}, familyCall.list)
	defineFor(f, Operation{
		Name: "get", Route: "GET /{id}", Permission: access.Read(f), Reach: Clients,
		Summary: "Read a {kind}'s working copy, which is its draft if it has one, with the hash that an update must name.",
	}, familyCall.get)
	defineFor(f, Operation{
		Name: "list_versions", Route: "GET /{id}/versions", Permission: access.ReadVersions(f), Reach: Clients,
		Summary: "List a {kind}'s releases and its draft, with who made each.",
	}, familyCall.listVersions)
	defineFor(f, Operation{
		Name: "get_version", Route: "GET /{id}/versions/{version}", Permission: access.ReadVersions(f), Reach: Clients,
		Summary: "Read one version of a {kind}, and what its checks observed.",
	}, familyCall.getVersion)
	defineFor(f, Operation{
		Name: "used_by", Route: "GET /{id}/used-by", Permission: access.Read(f), Reach: Clients,
		Summary: "List the drafts and releases that pin a {kind}.",
	}, familyCall.usedBy)
}

func defineDrafting(f v1alpha1.Family) {
	defineFor(f, Operation{
		Name: "create", Route: "POST", Permission: access.Write(f), Reach: Clients, Writes: true,
		Summary: "Create a {kind} as a draft. Every problem of the definition is reported at once.",
	}, familyCall.create)
	defineFor(f, Operation{
		Name: "update", Route: "PUT /{id}", Permission: access.Write(f), Reach: Clients, Writes: true,
		Summary: "Replace a {kind}'s draft with a whole definition. On a conflict, details.current is what to make the edit on top of.",
	}, familyCall.update)
	defineFor(f, Operation{
		Name: "purge_draft", Route: "POST /{id}/draft/discard", Permission: access.Write(f), Reach: Clients, Writes: true,
		Summary: "Drop a {kind}'s draft. It goes back to its current release, or is deleted if it has none.",
	}, familyCall.purge)
}

func defineReleasing(f v1alpha1.Family) {
	defineFor(f, Operation{
		Name: "preview_release", Route: "GET /{id}/release", Permission: access.Read(f), Reach: People | Programs,
		Summary: "Show what releasing a {kind}'s draft would put live, with the tree_hash that stands for all of it.",
	}, familyCall.previewRelease)
	defineFor(f, Operation{
		Name: "release", Route: "POST /{id}/release", Permission: access.Release(f), Reach: People, Writes: true,
		Summary: "Release a {kind}'s draft. If its gates take more than 20 seconds, the answer is the version, still a DRAFT, and they go on.",
	}, familyCall.release)
	defineFor(f, Operation{
		Name: "discard", Route: "POST /{id}/versions/{version}/discard", Permission: access.Release(f), Reach: People, Writes: true,
		Summary: "Retire a {kind}'s release that nothing pins.",
	}, acting(v1alpha1.ActionDiscard))
	defineFor(f, Operation{
		Name: "restore", Route: "POST /{id}/versions/{version}/restore", Permission: access.Release(f), Reach: People, Writes: true,
		Summary: "Bring a {kind}'s discarded release back.",
	}, acting(v1alpha1.ActionRestore))
	defineFor(f, Operation{
		Name: "switch", Route: "POST /{id}/current", Permission: access.Release(f), Reach: People, Writes: true,
		Summary: "Make one of a {kind}'s releases the current one.",
	}, acting(v1alpha1.ActionSwitch))
	defineFor(f, Operation{
		Name: "export", Route: "GET /{id}/export", Permission: access.ReadVersions(f), Reach: People | Programs,
		Summary: "Give a {kind}'s release and all that it pins, as promotion_push takes them.",
	}, familyCall.export)
	defineFor(f, Operation{
		Name: "promote", Route: "POST /{id}/promote", Permission: access.Release(f), Reach: People, Writes: true,
		Summary: "Push a {kind}'s release and all that it pins to the next deployment.",
	}, familyCall.promote)
}
