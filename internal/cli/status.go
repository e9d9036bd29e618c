package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

func init() { commands = append(commands, newStatusCommand) }

func newStatusCommand() *cobra.Command {
	var flags clusterFlags
	var kind string
	cmd := &cobra.Command{
		Use:   "status [ID]",
		Short: "Tell what is not ready in a workspace, or the whole story of one id",
		Long: "Without an id, count the workspace's objects and tell what is not ready. With one, tell its draft and\n" +
			"releases, the gates that a release waits at, what it pins, its datasources, requests and latest runs.",
		GroupID: groupPipelines, Args: cobra.MaximumNArgs(1), ValidArgsFunction: flags.completeIDs(v1alpha1.Families...),
		RunE: func(cmd *cobra.Command, args []string) error {
			cluster, err := flags.connect(cmd)
			if err != nil {
				return err
			}
			s := &survey{w: cmd.OutOrStdout(), cluster: cluster, byKind: map[string][]v1alpha1.Object{}}
			if len(args) == 0 {
				return lifecycle.Refusal(s.tellWorkspace(cmd.Context()))
			}
			id := subject{Client: cluster.lifecycle(cmd)}
			if id.Name, err = id.Find(cmd.Context(), kind, args[0]); err == nil {
				err = s.tellID(cmd.Context(), id)
			}
			return lifecycle.Refusal(err)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&kind, "kind", "", "the `kind`, such as template, where several have this id")
	return cmd
}

// survey is a workspace's objects, and where their story goes. It needs neither the API nor the
// record, so it can be told while those are down.
type survey struct {
	w       io.Writer
	cluster *cluster
	byKind  map[string][]v1alpha1.Object
}

// ourKinds are the types of the API's objects and lists, by kind.
func ourKinds() map[string]reflect.Type { return controller.Scheme.KnownTypes(v1alpha1.GroupVersion) }

// read lists those of some kinds that have conditions, all at once.
func (s *survey) read(ctx context.Context, kinds ...string) error {
	var reads errgroup.Group
	lists := map[string]client.ObjectList{}
	for _, kind := range kinds {
		if _, listed := ourKinds()[kind+"List"]; !listed || conditionsOf(reflect.New(ourKinds()[kind]).Interface()) == nil {
			continue
		}
		list := reflect.New(ourKinds()[kind+"List"]).Interface().(client.ObjectList)
		lists[kind] = list
		reads.Go(func() error { return s.cluster.List(ctx, list, client.InNamespace(s.cluster.namespace)) })
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	for kind, list := range lists {
		_ = meta.EachListItem(list, func(item runtime.Object) error { // It is a list, and this never fails.
			s.byKind[kind] = append(s.byKind[kind], item.(v1alpha1.Object))
			return nil
		})
	}
	return nil
}

// conditionsOf is nil for a kind that has none.
func conditionsOf(object any) *v1alpha1.ConditionedStatus {
	status := reflect.ValueOf(object).Elem().FieldByName("Status")
	if status.Kind() != reflect.Struct || !status.FieldByName("ConditionedStatus").IsValid() {
		return nil
	}
	return status.FieldByName("ConditionedStatus").Addr().Interface().(*v1alpha1.ConditionedStatus)
}

// The marks before an object.
const (
	markReady   = "✓"
	markWaiting = "…"
	markStalled = "✗"
)

// verdictOf marks an object, and says why.
func verdictOf(object v1alpha1.Object) (mark, why string) {
	status := conditionsOf(object)
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch generation := object.GetGeneration(); {
	case ready == nil || status.ObservedGeneration != generation:
		return markWaiting, "the manager has not looked at its latest change; if that lasts, see whether the manager is running"
	case status.Holds(generation, v1alpha1.ConditionReady):
		return markReady, ready.Message
	case status.Holds(generation, v1alpha1.ConditionStalled):
		return markStalled, ready.Message
	default:
		return markWaiting, ready.Message
	}
}

// say prints text that may be anyone's, with its later lines indented further.
func (s *survey) say(depth int, format string, args ...any) {
	indent := strings.Repeat("  ", depth)
	for i, line := range strings.Split(strings.TrimSuffix(fmt.Sprintf(format, args...), ": "), "\n") {
		fmt.Fprintln(s.w, indent+strings.Repeat("    ", min(i, 1))+result.Printable(line))
	}
}

func (s *survey) heading(text string) { fmt.Fprintf(s.w, "\n%s\n", text) }

func (s *survey) sayVerdict(depth int, label string, object v1alpha1.Object) {
	mark, why := verdictOf(object)
	s.say(depth, "%s %s: %s", mark, label, why)
}

func (s *survey) tellWorkspace(ctx context.Context) error {
	if err := s.read(ctx, slices.Collect(maps.Keys(ourKinds()))...); err != nil {
		return err
	}
	s.say(0, "Workspace %s", s.cluster.namespace)
	if len(s.byKind) == 0 {
		s.say(1, "It has no objects.")
	}
	for _, kind := range slices.Sorted(maps.Keys(s.byKind)) {
		if kind == "Execution" {
			continue
		}
		unready := slices.DeleteFunc(slices.Clone(s.byKind[kind]), func(object v1alpha1.Object) bool {
			mark, _ := verdictOf(object)
			return mark == markReady
		})
		s.say(1, "%s: %d of %d ready", kind, len(s.byKind[kind])-len(unready), len(s.byKind[kind]))
		for _, object := range unready {
			s.sayVerdict(2, object.GetName(), object)
		}
	}
	s.tellRuns("")
	return nil
}

const runsTold = 5

// tellRuns tells the latest Executions of a pipeline, or of all, and any other that has not finished.
func (s *survey) tellRuns(id string) {
	runs := slices.Clone(s.byKind["Execution"])
	slices.SortFunc(runs, func(a, b v1alpha1.Object) int {
		return v1alpha1.RequestedBy.Of(b).Time.Compare(v1alpha1.RequestedBy.Of(a).Time.Time)
	})
	told := 0
	for _, object := range runs {
		run := object.(*v1alpha1.Execution)
		pipeline := v1alpha1.ID(run.Spec.Pipeline.ID)
		if cmp.Or(id, pipeline) != pipeline || told >= runsTold && run.Status.Phase.Finished() {
			continue
		}
		if told++; told == 1 {
			s.heading("Latest runs")
		}
		s.sayVerdict(1, fmt.Sprintf("%s, %s by %s, %s", run.Name, pipeline, v1alpha1.RequestedBy.Of(run).User, run.Status.Phase), run)
	}
}
