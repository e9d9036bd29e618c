package cli

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
)

func init() { commands = append(commands, newAuditCommand) }

func newAuditCommand() *cobra.Command {
	var flags clusterFlags
	var output listing
	var by, event string
	var since time.Duration
	var limit uint
	cmd := &cobra.Command{
		Use: "audit [ID]", Short: "List the audit log, newest first", GroupID: groupReleases, Args: cobra.MaximumNArgs(1),
		Example: "  dp audit --event pipeline.version.released --since 168h",
	}
	output.register(cmd)
	cmd.Flags().StringVar(&by, "by", "", "only this `user`'s")
	cmd.Flags().StringVar(&event, "event", "", "only the events of this `name`")
	cmd.Flags().DurationVar(&since, "since", 0, "only those of the last `duration`, such as 24h")
	cmd.Flags().UintVar(&limit, "limit", 50, "how many to list")
	return flags.onAPI(cmd, func(cmd *cobra.Command, api *remote.Client, args []string) error {
		query := map[string]string{"subject": strings.Join(args, ""), "actor": by, "event": event}
		if since > 0 {
			query["since"] = time.Now().Add(-since).UTC().Format(time.RFC3339)
		}
		events, err := fetchList[record.AuditEvent](cmd.Context(), api, query, int(limit), "audit")
		if err != nil {
			return err
		}
		return printAnswers(cmd.OutOrStdout(), output, events, "AT\tEVENT\tSUBJECT\tBY\tTHROUGH\tNOTE", auditRow)
	})
}

func auditRow(event record.AuditEvent) []any {
	subject, details := event.Subject.ID, event.Details
	if event.Subject.Version != 0 {
		subject += " v" + strconv.Itoa(int(event.Subject.Version))
	}
	return []any{event.Time, event.Name, subject, event.Actor, event.Surface, cmp.Or(details.Reason, details.Note, details.Commit, details.Tool)}
}
