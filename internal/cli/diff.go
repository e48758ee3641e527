package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/wend/wend/internal/report"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
)

func (a *app) diffCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what changed between two crawls",
		Long: `Say what changed between two crawls of one site, a line for each URL:

  added     only NEW has it
  removed   only OLD has it
  changed   its content differs
  broken    it is broken, and was not, or was not there
  fixed     it was broken, and works
  moved     it redirects, and did not, or not to the same place

A site's machinery is left out, and so is a change in only a clock or a token.
OLD and NEW are SQLite files or postgres:// URLs. Changes do not alter the exit status.`,
		Example: `  wend diff monday.db friday.db
  wend diff monday.db friday.db --json | jq -r 'select(.change == "broken").url'`,
		Args: wantArguments(2, 2, "two databases, OLD and NEW"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.readCrawl(ctx, args[0], func(older store.Reader) error {
				return a.readCrawl(ctx, args[1], func(newer store.Reader) error {
					return a.noteChanges(report.Report{Out: a.stdout, JSON: asJSON}.Diff(older.Pages(ctx), newer.Pages(ctx)))
				})
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write JSON Lines")
	return cmd
}

// printChanges lists what the last refresh of a crawl changed.
func (a *app) printChanges(ctx context.Context, w io.Writer, database string, asJSON bool) error {
	return engine.Read(ctx, database, func(db store.Reader) error {
		return a.noteChanges(report.Report{Out: w, JSON: asJSON}.Diff(db.Previous(ctx), db.Pages(ctx)))
	})
}

func (a *app) noteChanges(changes int, err error) error {
	if changes == 0 && err == nil {
		a.warnf("nothing changed")
	}
	return err
}
