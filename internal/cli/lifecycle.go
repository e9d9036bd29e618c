package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// shortHash is how much of a hash is shown.
const shortHash = 12

// subject is the id that a command's first argument names, and the way to it.
type subject struct {
	*lifecycle.Client
	lifecycle.Name
	cluster *cluster
}

// onID completes a command whose first argument is an id. Run gets the other arguments.
func onID(cmd *cobra.Command, run func(cmd *cobra.Command, id subject, args []string) error) *cobra.Command {
	var kind string
	cmd.Flags().StringVar(&kind, "kind", "", "the `kind`, such as template, where several have this id")
	return onCluster(cmd, func(cmd *cobra.Command, cluster *cluster, args []string) (err error) {
		id := subject{Client: cluster.lifecycle(cmd), cluster: cluster}
		if id.Name, err = id.Find(cmd.Context(), kind, args[0]); err != nil {
			return err
		}
		return run(cmd, id, args[1:])
	})
}

// onCluster completes a command of the lifecycle.
func onCluster(cmd *cobra.Command, run func(cmd *cobra.Command, cluster *cluster, args []string) error) *cobra.Command {
	var flags clusterFlags
	flags.register(cmd)
	cmd.GroupID = groupReleases
	if strings.Contains(cmd.Use, " ID") {
		cmd.ValidArgsFunction = flags.completeIDs(v1alpha1.Families...)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := flags.connect(cmd)
		if err == nil {
			err = lifecycle.Refusal(run(cmd, cluster, args))
		}
		if status := fault.CodeOf(err).Entry().Status; status == http.StatusBadRequest || status == http.StatusNotFound {
			return invalidInput{err}
		}
		return err
	}
	return cmd
}

// versionNumber reads 3 or v3.
func versionNumber(text string) (int32, error) {
	number, err := strconv.ParseInt(strings.TrimPrefix(text, "v"), 10, 32)
	if err != nil || number < 1 {
		return 0, invalidInput{fmt.Errorf("%q is not a version's number", text)}
	}
	return int32(number), nil
}

// consent asks before something that is hard to take back, unless --yes has answered.
type consent struct{ given bool }

func (c *consent) register(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.given, "yes", "y", false, "do not ask")
}

func (c *consent) ask(cmd *cobra.Command, question string) error {
	if c.given {
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	fmt.Fprintln(cmd.ErrOrStderr())
	return errors.New("nothing was changed; answer y, or pass --yes")
}

// listing is the output of a command that prints a table or JSON.
type listing struct{ format string }

func (l *listing) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&l.format, "output", "o", "table", "the `format`: table or json")
}

// printListing prints items under tab-separated headings. Their text may be anyone's.
func printListing[T any](w io.Writer, l listing, items []T, headings string, row func(T) []any) error {
	switch l.format {
	case "json":
		return printJSON(w, append([]T{}, items...))
	case "table":
	default:
		return invalidInput{fmt.Errorf("%q is not a format; use table or json", l.format)}
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, headings)
	for _, item := range items {
		var cells []string
		for _, cell := range row(item) {
			cells = append(cells, cellText(cell))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func cellText(cell any) string {
	if at, ok := cell.(time.Time); ok {
		return at.UTC().Format(time.RFC3339)
	}
	return result.Printable(fmt.Sprint(cell))
}
