package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

func init() {
	define(Operation{
		Name: "executions_list", Route: "GET /executions", Permission: access.ReadRuns, Reach: Clients,
		Summary: "List runs, newest first. A key sees only its own, unless it is an admin.",
	}, (*Call).listRuns)
	define(Operation{
		Name: "executions_get", Route: "GET /executions/{id}", Permission: access.ReadRuns, Reach: Clients,
		Summary: "Read a run: its phase and, once it has finished, what became of each node and why it failed.",
	}, (*Call).getRun)
	define(Operation{
		Name: "executions_cancel", Route: "DELETE /executions/{id}", Permission: access.Run, Reach: Clients, Writes: true,
		Summary: "Ask for a run to be stopped. Only whoever started it, or an admin, may.",
	}, (*Call).cancelRun)
}

// Execution is a run, whether or not it has an object.
type Execution struct {
	ID            types.UID                       `json:"id"`
	Name          string                          `json:"name,omitempty" doc:"The Execution's name, as kubectl shows it."`
	Kind          record.RunKind                  `json:"kind" doc:"execution, endpoint, dashboard, child, checks or probe."`
	Pipeline      v1alpha1.Pin                    `json:"pipeline,omitzero"`
	Hash          string                          `json:"hash,omitempty"`
	Draft         bool                            `json:"draft,omitempty"`
	Rehearsal     bool                            `json:"rehearsal,omitempty"`
	Parameters    map[string]apiextensionsv1.JSON `json:"parameters,omitempty" doc:"Those of another's child run are given to authors only."`
	RequestedBy   string                          `json:"requested_by"`
	CorrelationID string                          `json:"correlation_id"`
	CreatedAt     time.Time                       `json:"created_at"`
	v1alpha1.Outcome
}

func executionOf(run *record.Run) Execution {
	return Execution{
		ID: run.ID, Name: run.Name, Kind: run.Kind, Pipeline: run.Pipeline, Hash: run.Hash, Draft: run.Draft, Rehearsal: run.Rehearsal,
		Parameters: run.Parameters, RequestedBy: run.RequestedBy, CorrelationID: run.CorrelationID, CreatedAt: run.CreatedAt.UTC(), Outcome: run.Outcome,
	}
}

type runFilter struct {
	Pipeline    string         `json:"pipeline_id,omitempty" audit:"id"`
	Phase       v1alpha1.Phase `json:"phase,omitempty" doc:"PENDING, RUNNING, SUCCEEDED, FAILED or ABORTED."`
	RequestedBy string         `json:"requested_by,omitempty"`
	Kind        record.RunKind `json:"kind,omitempty" doc:"execution (the default), endpoint, dashboard, child, checks or probe."`
	Since       time.Time      `json:"since,omitzero" doc:"Only those that were asked for from this time on."`
	Paging
}

var runPhases = []v1alpha1.Phase{"", v1alpha1.PhasePending, v1alpha1.PhaseRunning, v1alpha1.PhaseSucceeded, v1alpha1.PhaseFailed, v1alpha1.PhaseAborted}

var runKinds = []record.RunKind{
	record.KindExecution, record.KindChild, record.KindChecks, record.KindProbe, record.KindNotice, record.KindEndpoint, record.KindDashboard,
}

func (c *Call) listRuns(ctx context.Context, in *runFilter) (list List[Execution], err error) {
	filter := record.RunFilter{Kind: cmp.Or(in.Kind, record.KindExecution), Pipeline: in.Pipeline, Phase: in.Phase, RequestedBy: in.RequestedBy, Since: in.Since}
	offset, limit, err := in.bounds()
	if err != nil {
		return list, err
	}
	if !slices.Contains(runPhases, in.Phase) {
		return list, fault.FieldInvalid.Errorf("phase: use one of %v", runPhases[1:])
	}
	if !slices.Contains(runKinds, filter.Kind) {
		return list, fault.FieldInvalid.Errorf("kind: use one of %v", runKinds)
	}
	if err := c.confine(ctx, &filter); err != nil {
		return list, err
	}
	filter.Offset, filter.Limit = offset, limit+1
	runs, err := c.Record.Runs(ctx, c.workspace.UID, filter)
	if err == nil {
		err = c.withhold(ctx, runs...)
	}
	if err != nil {
		return list, err
	}
	executions := make([]Execution, len(runs))
	for i, run := range runs {
		executions[i] = executionOf(run)
		executions[i].Nodes, executions[i].Checks = nil, nil
	}
	return firstOf(executions, limit), nil
}

// confine leaves out of a list the runs that the caller may not see. It fails if it asks for no others.
func (c *Call) confine(ctx context.Context, filter *record.RunFilter) error {
	roots := []record.RunKind{filter.Kind}
	if filter.Kind == record.KindChild {
		roots = runKinds
	}
	var refusal error
	for _, root := range roots {
		if err := c.maySee(ctx, root, filter.RequestedBy); fault.CodeOf(err) == fault.Forbidden {
			filter.Hidden, refusal = append(filter.Hidden, root), err
		} else if err != nil {
			return err
		}
	}
	switch filter.Reader = c.User; {
	case len(filter.Hidden) < len(roots):
	case filter.RequestedBy != "":
		return refusal
	default:
		filter.RequestedBy, filter.Hidden = c.User, nil
	}
	return nil
}

// maySee lets a person see of others' runs what kubectl would show, which a probe and a trial of
// checks are not among: they observe data. A key may stand for one customer, so it sees its own. So
// may a viewer, and an endpoint's or a dashboard's run has its caller's values; an author could query those anyway.
// A child is given its root's values, and so goes by that kind, or by the strictest rule if that is unknown.
func (c *Call) maySee(ctx context.Context, root record.RunKind, owner string) error {
	switch {
	case c.Key != nil, root == record.KindProbe, root == record.KindChecks, root == record.KindChild:
		return c.ownOr(ctx, owner, access.ReadOthersRuns)
	case root == record.KindDashboard, root == record.KindEndpoint:
		return c.ownOr(ctx, owner, access.RunDrafts)
	default:
		return nil
	}
}

// withhold takes the parameters out of others' children, unless the caller is an author. An Execution
// shows only the values that were given, but its nodes may pass its caller's on.
func (c *Call) withhold(ctx context.Context, runs ...*record.Run) error {
	others := slices.DeleteFunc(slices.Clone(runs), func(run *record.Run) bool { return run.Kind != record.KindChild || run.RequestedBy == c.User })
	if len(others) == 0 {
		return nil
	}
	if err := c.require(ctx, access.RunDrafts); fault.CodeOf(err) != fault.Forbidden {
		return err
	}
	for _, run := range others {
		run.Parameters = nil
	}
	return nil
}

func (c *Call) ownOr(ctx context.Context, owner string, permission access.Permission) error {
	if owner == c.User {
		return nil
	}
	return c.require(ctx, permission)
}

// RunID names a run.
type RunID struct {
	ID string `json:"id" doc:"The run's id, or its Execution's name." audit:"name"`
}

func (c *Call) getRun(ctx context.Context, in *RunID) (Execution, error) {
	run, err := c.findRun(ctx, in.ID)
	if err != nil {
		return Execution{}, err
	}
	return executionOf(run), nil
}

// findRun looks in the record, and then among the Executions that the manager has not stored yet.
func (c *Call) findRun(ctx context.Context, idOrName string) (*record.Run, error) {
	run, err := c.Record.Run(ctx, c.workspace.UID, idOrName)
	if err != nil && fault.CodeOf(err) != fault.RunNotFound {
		return nil, err
	}
	// A name may have passed to a new Execution since the record last heard of it.
	if run == nil || string(run.ID) != idOrName {
		execution, lookupErr := c.findExecution(ctx, idOrName)
		if lookupErr != nil || execution == nil && run == nil {
			return nil, cmp.Or(lookupErr, err)
		}
		if execution != nil && (run == nil || run.ID != execution.UID) {
			run = c.pending(execution)
		}
	}
	if err := c.maySee(ctx, cmp.Or(run.Root, run.Kind), run.RequestedBy); err != nil {
		return nil, err
	}
	return run, c.withhold(ctx, run)
}

// findExecution is nil when there is none.
func (c *Call) findExecution(ctx context.Context, idOrName string) (*v1alpha1.Execution, error) {
	if uuid.Validate(idOrName) == nil {
		var all metav1.PartialObjectMetadataList
		all.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ExecutionList"))
		if err := c.Cluster.List(ctx, &all, client.InNamespace(c.Namespace)); err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(all.Items, func(item metav1.PartialObjectMetadata) bool { return string(item.UID) == idOrName }); at >= 0 {
			idOrName = all.Items[at].Name
		}
	}
	var execution v1alpha1.Execution
	if found, err := c.object(ctx, idOrName, &execution); !found {
		return nil, err
	}
	return &execution, nil
}

// pending is the row that an Execution will have.
func (c *Call) pending(execution *v1alpha1.Execution) *record.Run {
	run := dispatch.RunOf(c.workspace, execution)
	run.CreatedAt, run.Outcome.Phase = execution.CreationTimestamp.Time, v1alpha1.PhasePending
	return run
}

func (c *Call) cancelRun(ctx context.Context, in *RunID) (Execution, error) {
	run, err := c.findRun(ctx, in.ID)
	if err == nil {
		err = c.ownOr(ctx, run.RequestedBy, access.ManageRuns)
	}
	if err == nil {
		err = c.cancel(ctx, run)
	}
	if err != nil {
		return Execution{}, err
	}
	return executionOf(run), nil
}

func (c *Call) cancel(ctx context.Context, run *record.Run) error {
	if run.Outcome.Phase.Finished() {
		return fault.RunNotRunning.Errorf("the run has finished: it is %s", run.Outcome.Phase)
	}
	if run.Kind != record.KindExecution {
		return fault.RunNotRunning.Errorf("a run of the kind %s has no Execution, and ends with whatever asked for it", run.Kind)
	}
	execution := &v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: run.Name}}
	patch := `{"metadata":{"uid":"` + string(run.ID) + `"},"spec":{"cancel":true}}`
	err := c.Cluster.Patch(ctx, execution, client.RawPatch(types.MergePatchType, []byte(patch)))
	// Deleting an Execution has cancelled it.
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}
