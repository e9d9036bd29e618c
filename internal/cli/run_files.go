package cli

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// runFromFiles runs a pipeline in this process.
func runFromFiles(cmd *cobra.Command, flags *runFlags, spec *v1alpha1.ExecutionSpec, format result.Format) error {
	job, err := jobFromFiles(cmd, flags, spec)
	if err != nil {
		return err
	}
	// The rows wait in a file, so that a run which fails after reading them prints none.
	var rows spool
	defer rows.close()
	display := newProgress(cmd.ErrOrStderr(), flags.quiet)
	job.Observe, job.Result = display.observe, rows.fill

	runner := engine.New("")
	defer runner.Close()
	outcome := runner.Run(cmd.Context(), job)
	display.close()
	if err := failureOf(&outcome); err != nil {
		return err
	}
	return format.Write(cmd.OutOrStdout(), rows.open)
}

func jobFromFiles(cmd *cobra.Command, flags *runFlags, spec *v1alpha1.ExecutionSpec) (job engine.Job, err error) {
	set, urls, err := flags.files.read(cmd.InOrStdin())
	if err != nil {
		return job, err
	}
	ref := spec.Pipeline.Ref(v1alpha1.KindPipeline)
	workspace, err := workspaceOf(set, *flags.cluster.kubectl.Namespace, urls, ref)
	if err != nil {
		return job, err
	}
	document, found := workspace.Find(ref)
	if problems := workspace.ValidateFor(document); len(problems) > 0 {
		return job, refuse(cmd.ErrOrStderr(), problems)
	}
	if !found {
		return job, notInFiles(workspace, ref)
	}
	job.Plan, err = plan.Run(plan.Request{
		Definition: document.Object.(v1alpha1.Member).Definition().(*v1alpha1.PipelineDefinition),
		Parameters: spec.Parameters, Caller: plan.CallerWith(flags.attributes), Rehearse: spec.Rehearse, Limits: workspace.Limits(),
		// The credentials are the caller's own, so only writes: never holds the run back.
		Released: true,
	}, workspace)
	if err != nil {
		return job, invalidInput{err}
	}
	job.Datasources, err = workspace.Connect(job.Plan.Datasources)
	return job, err
}

// workspaceOf picks the namespace that the caller named, or else the only one that has the pipeline.
func workspaceOf(set *manifest.Set, namespace string, urls map[string]string, ref v1alpha1.Ref) (*manifest.Workspace, error) {
	if namespace != "" {
		return set.Workspace(namespace, urls), nil
	}
	candidates := slices.DeleteFunc(set.Namespaces(), func(candidate string) bool {
		_, found := set.Workspace(candidate, urls).Find(ref)
		return !found
	})
	if len(candidates) > 1 {
		return nil, invalidInput{fmt.Errorf("%s is in the namespaces %s; choose one with -n", ref.ID, strings.Join(candidates, ", "))}
	}
	return set.Workspace(append(candidates, set.Namespaces()...)[0], urls), nil
}

func notInFiles(workspace *manifest.Workspace, ref v1alpha1.Ref) error {
	if versions := workspace.Versions(ref.Kind, ref.ID); len(versions) > 0 {
		return invalidInput{fmt.Errorf("the files have no version %d of %s (they have %s)", ref.Version, ref.ID, plan.ListVersions(versions))}
	}
	ids := workspace.IDs(ref.Kind)
	hint := fault.Suggest(ref.ID, slices.Values(ids))
	if hint == "" && len(ids) > 0 {
		hint = "; they have " + fault.Cut(strings.Join(ids, ", "), 500)
	}
	return invalidInput{fmt.Errorf("the files have no Pipeline %s%s", ref.ID, hint)}
}

// spool keeps rows in a file that has no name, and so goes with the process however that ends.
type spool struct{ file *os.File }

func (s *spool) fill(rows datatype.Rows) (err error) {
	if s.file, err = os.CreateTemp("", "dp-result-"); err != nil {
		return err
	}
	if err := os.Remove(s.file.Name()); err != nil {
		return err
	}
	_, err = datatype.Encode(s.file, rows)
	return err
}

func (s *spool) open() (datatype.Rows, error) {
	if s.file == nil {
		return result.None{}, nil
	}
	return datatype.NewDecoder(bufio.NewReader(io.NewSectionReader(s.file, 0, math.MaxInt64)))
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
