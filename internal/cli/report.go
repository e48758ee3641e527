package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wend/wend/internal/audit"
	"github.com/wend/wend/internal/report"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/weburl"
)

// A reportTopic is one question that can be asked of a crawl.
type reportTopic struct {
	name   string
	pages  string // the URL arguments that it takes
	help   string
	empty  string // what to say when the answer has no rows
	answer func(ctx context.Context, r report.Report, pages []store.Page) (rows int, err error)
}

func (a *app) reportTopics() []reportTopic {
	whole := func(answer func(report.Report, context.Context) (int, error)) func(context.Context, report.Report, []store.Page) (int, error) {
		return func(ctx context.Context, r report.Report, _ []store.Page) (int, error) { return answer(r, ctx) }
	}
	return []reportTopic{
		{"summary", "", "the crawl as a whole (the default)", "",
			func(ctx context.Context, r report.Report, _ []store.Page) (int, error) { return 1, r.Summary(ctx) }},
		{"broken", "", "broken URLs, and the pages that link to them", "no URL is broken", whole(report.Report.Broken)},
		{"audit", "", "titles, duplicates, canonicals, hreflang, mixed content, speed and more", "the audit found nothing", a.reportAudit},
		{"redirects", "", "chains and loops of redirects", "no URL redirects", whole(report.Report.Redirects)},
		{"orphans", "", "pages in the folder or sitemap that links do not reach",
			"no orphans (only a crawl of a folder, or with a sitemap, can show any)", whole(report.Report.Orphans)},
		{"inlinks", "URL", "every link to a page", "nothing links to it",
			func(ctx context.Context, r report.Report, p []store.Page) (int, error) { return r.Inlinks(ctx, p[0]) }},
		{"outlinks", "URL", "every link on a page", "no links of it are recorded",
			func(ctx context.Context, r report.Report, p []store.Page) (int, error) { return r.Outlinks(ctx, p[0]) }},
		{"path", "FROM TO", "a shortest way from one page to another", "no links lead from the one to the other",
			func(ctx context.Context, r report.Report, p []store.Page) (int, error) {
				return r.Path(ctx, p[0], p[1])
			}},
		{"top", "", "real pages by PageRank", "no page links to another", whole(report.Report.Top)},
		{"hosts", "", "each host's URLs by state", "no URL has a host", whole(report.Report.Hosts)},
		{"workers", "", "who holds which hosts in a shared crawl, and their rates",
			"no workers (only a crawl in PostgreSQL has any)", whole(report.Report.Workers)},
	}
}

func (a *app) reportCommand() *cobra.Command {
	r := report.Report{Out: a.stdout}
	var names, help []string
	for _, t := range a.reportTopics() {
		names = append(names, t.name)
		help = append(help, fmt.Sprintf("  %-14s %s", t.name+" "+t.pages, t.help))
	}
	cmd := &cobra.Command{
		Use:   "report DB [TOPIC]",
		Short: "Answer questions about a crawl",
		Long: "Answer questions about a crawl, even while it runs. The topics are:\n\n" + strings.Join(help, "\n") + `

DB is a SQLite file or a postgres:// URL. A page is named by its URL, by its
path as a file, or relative to the crawl's start.`,
		Example: `  wend report example.org.db
  wend report example.org.db audit
  wend report example.org.db inlinks /pricing
  wend report example.org.db path / /docs/install.html
  wend report example.org.db top --limit 100 --json`,
		Args: wantArguments(1, 4, "a database, then perhaps a topic"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return names, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				args = append(args, "summary")
			}
			i := slices.Index(names, args[1])
			if i < 0 && slices.Contains(names, args[0]) {
				return fmt.Errorf("the database comes first: wend report DB %s", args[0])
			} else if i < 0 {
				return fmt.Errorf("unknown topic %q; the topics are %s", args[1], strings.Join(names, ", "))
			}
			topic := a.reportTopics()[i]
			if len(args)-2 != len(strings.Fields(topic.pages)) {
				return fmt.Errorf("usage: wend report DB %s", strings.TrimSpace(topic.name+" "+topic.pages))
			}
			if r.Limit < 0 {
				return errors.New("--limit must not be negative")
			}
			if (topic.name == "top" || topic.name == "audit" && !r.JSON) && !cmd.Flags().Changed("limit") {
				r.Limit = 20
			}
			return a.readCrawl(cmd.Context(), args[0], func(db store.Reader) error {
				r.DB = db
				return a.answerTopic(cmd.Context(), args[0], r, topic, args[2:])
			})
		},
	}
	cmd.Flags().BoolVar(&r.JSON, "json", false, "write JSON Lines")
	cmd.Flags().IntVarP(&r.Limit, "limit", "n", 0, "write at most `N` rows; 0 is all (default 20 for top and each cause of audit, else all)")
	return cmd
}

func (a *app) reportAudit(ctx context.Context, r report.Report, _ []store.Page) (int, error) {
	result, err := audit.Run(ctx, r.DB)
	if err != nil {
		return 0, err
	}
	if result.LacksFacts {
		a.warnf("an older wend crawled some pages, and kept too little for a whole audit; crawl into a new database")
	}
	return r.Audit(result)
}

func (a *app) answerTopic(ctx context.Context, database string, r report.Report, topic reportTopic, args []string) error {
	var pages []store.Page
	for _, arg := range args {
		p, err := findCrawledPage(ctx, database, r.DB, arg)
		if err != nil {
			return err
		}
		pages = append(pages, p)
	}
	rows, err := topic.answer(ctx, r, pages)
	switch {
	case err != nil || rows > 0:
		return err
	case topic.name == "path":
		return answerNo(errors.New(topic.empty))
	}
	a.warnf("%s", topic.empty)
	return nil
}

// wantArguments checks the number of arguments, and says what is wanted.
func wantArguments(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s (see '%s --help')", cmd.Name(), what, cmd.CommandPath())
		}
		return nil
	}
}

// readCrawl is like engine.Read, but says so if the crawl is unfinished.
func (a *app) readCrawl(ctx context.Context, database string, read func(store.Reader) error) error {
	if info, err := os.Stat(database); err == nil && info.IsDir() || strings.Contains(database, "://") && !engine.IsServer(database) {
		return fmt.Errorf("%s is not a database; 'wend crawl' makes one of it", weburl.Redact(database))
	}
	return engine.Read(ctx, database, func(db store.Reader) error {
		info, err := db.Info(ctx)
		if err != nil {
			return cannotRead(engine.Display(database), err)
		}
		if n := info.States[store.Pending]; n > 0 {
			a.warnf("the crawl in %s is unfinished, with %s pending", engine.Display(database), prose.Count(n, "URL"))
		}
		return read(db)
	})
}
