// Package cli is the dp command. It translates flags and prints answers; the rules are elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// The exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitInvalid = 2
)

// The headings of `dp help`.
const (
	groupPipelines = "pipelines"
	groupReleases  = "releases"
	groupExplain   = "explain"
	groupAccess    = "access"
	groupServers   = "servers"
)

// commands holds a maker for each subcommand. A command's file adds its own, in init.
var commands []func() *cobra.Command

// invalidInput marks an error as the caller's: dp then exits with 2, not 1.
type invalidInput struct{ error }

func (e invalidInput) Unwrap() error { return e.error }

// Main runs the command line, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	started := false
	root := newRoot()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	// A database may quote its data in a message, and the terminal must not obey that.
	lines := strings.Split(describe(err), "\n")
	for i := range lines {
		lines[i] = result.Printable(strings.ReplaceAll(lines[i], "\t", " "))
	}
	fmt.Fprintln(os.Stderr, "error:", strings.Join(lines, "\n       "))
	if !started {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return exitInvalid
	}
	_, invalid := errors.AsType[invalidInput](err)
	if status := fault.CodeOf(err).Entry().Status; invalid || status == http.StatusBadRequest || status == http.StatusNotFound {
		return exitInvalid
	}
	return exitFailed
}

// describe adds an error's code to its message, unless each of its problems shows its own.
func describe(err error) string {
	_, listed := errors.AsType[fault.Problems](err)
	if code := fault.CodeOf(err); code != fault.Internal && !listed {
		first, rest, _ := strings.Cut(err.Error(), "\n")
		return strings.TrimSpace(fmt.Sprintf("%s (%s)\n%s", first, code, rest))
	}
	return err.Error()
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "dp",
		Short:         "Run SQL pipelines across databases, from files or on Kubernetes",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	if filepath.Base(os.Args[0]) == "kubectl-dp" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl dp"}
	}
	root.AddGroup(
		&cobra.Group{ID: groupPipelines, Title: "Pipelines and runs:"},
		&cobra.Group{ID: groupReleases, Title: "Releases:"},
		&cobra.Group{ID: groupExplain, Title: "Understanding pipelines and dbt projects:"},
		&cobra.Group{ID: groupAccess, Title: "Access to the API:"},
		&cobra.Group{ID: groupServers, Title: "Servers:"},
	)
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}
