package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/survey"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/links"
)

// A mapJob is one run of the map command.
type mapJob struct {
	*app
	crawl     crawlFlags
	outputs   []string
	from      string
	since     string
	graphFile string
	open      bool

	status *statusLine
	lists  []survey.List
}

func (a *app) mapCommand() *cobra.Command {
	job := &mapJob{app: a}
	cmd := &cobra.Command{
		Use:   "map DB | START... | --graph FILE",
		Short: "Draw a site or a graph as a map",
		Long: `Draw a crawl as land: pages that link to each other are neighbours, groups of
them are named regions, and the ground is high where many links lead.

Given a START, map crawls first, as 'wend crawl' does. With --graph, it draws an
edge list, GraphML or GEXF instead. The name given to -o decides what is written:

  .html   a page to explore, with search, routes and problems to work through; it works offline
  .png    a poster
  .svg    the poster as a drawing, for any size
  .csv    each page's position and region
  DIR/    the page as DIR/index.html, in parts that load as they come into view

Without -o, it writes a page that is named after the database or the graph.`,
		Example: `  wend map https://example.org/ --open
  wend map ./public -o poster.png
  wend map example.org.db -o map.html -o layout.csv
  wend map friday.db --since monday.db
  wend map example.org --refresh --from layout.csv
  go mod graph | wend map --graph - -o modules.png`,
		RunE: job.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&job.outputs, "output", "o", nil, "write this .html, .png, .svg or .csv `FILE`, or this folder/; may be repeated")
	flags.BoolVar(&job.open, "open", false, "open the map when it is done")
	flags.StringVar(&job.from, "from", "", "keep the geography of the earlier map in this .csv `FILE`")
	flags.StringVar(&job.since, "since", "", "show what is new, changed and gone since the crawl in this `DB`, on its geography")
	flags.StringVar(&job.graphFile, "graph", "", "map the edge list, GraphML or GEXF in this `FILE` (- for standard input)")
	flags.BoolVar(&job.crawl.refresh, "refresh", false, "revisit a stored crawl first")
	job.crawl.register(cmd)
	return cmd
}

func (j *mapJob) run(cmd *cobra.Command, args []string) error {
	// Mistakes are found before the crawl, which may take long.
	if err := j.checkOutputs(args); err != nil {
		return err
	}
	earlier, err := j.readEarlier()
	if err != nil {
		return err
	}
	makeMap := j.mapCrawl
	if j.mapsGraph(cmd, args) {
		makeMap = j.mapGraph
	}

	j.status = newStatusLine(j.stderr)
	defer j.status.clear()
	m, err := makeMap(cmd, args, earlier)
	if err == nil {
		err = j.writeOutputs(cmd.Context(), m)
	}
	if err != nil {
		return err
	}
	j.status.clear()
	fmt.Fprintf(j.stdout, "Mapped %s in %s, into %s.\n", prose.Count(m.Size(), m.Noun()), prose.Count(len(m.Regions), "region"),
		safetext.Line(english.WordSeries(j.outputs, "and")))
	if j.since != "" {
		fmt.Fprintln(j.stdout, j.lists[0].Summary)
	}
	if j.open {
		return openFile(pageIn(j.outputs[0]))
	}
	return nil
}

func (j *mapJob) readEarlier() (atlas.Positions, error) {
	if j.from == "" {
		return nil, nil
	}
	file, err := os.ReadFile(j.from)
	if err != nil {
		return nil, cannotRead(j.from, err)
	}
	positions, err := atlas.ReadPositions(file)
	if err != nil {
		return nil, cannotRead(j.from, err)
	}
	return positions, nil
}

var errSinceItself = errors.New("--since names the crawl that is mapped; copy the database before a refresh, or crawl into another with --db")

// mapCrawl maps a crawl, and names the output if -o does not.
func (j *mapJob) mapCrawl(cmd *cobra.Command, args []string, earlier atlas.Positions) (*atlas.Map, error) {
	began := time.Now()
	if j.since != "" {
		if sameFile(j.crawl.database, j.since) || slices.ContainsFunc(args, func(arg string) bool { return sameFile(arg, j.since) }) {
			return nil, errSinceItself
		}
		if err := engine.Read(cmd.Context(), j.since, func(store.Reader) error { return nil }); err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
	}
	database, err := j.findCrawl(cmd, args)
	if err != nil {
		return nil, err
	}
	if sameFile(database, j.since) {
		return nil, errSinceItself
	}
	if err := j.nameOutput(database); err != nil {
		return nil, err
	}
	return j.makeMap(cmd.Context(), database, began, earlier)
}

// findCrawl returns the database to draw, after crawling if that is asked for.
func (j *mapJob) findCrawl(cmd *cobra.Command, args []string) (database string, err error) {
	if slices.ContainsFunc(args, isDatabase) && !typed(cmd.Flags(), "db") {
		j.crawl.database = ""
	}
	switch {
	case len(args) == 0 && j.crawl.database == "":
		return "", errors.New("name a database, or a URL or folder to crawl (see 'wend map --help')")
	case len(args) > 0 && !slices.ContainsFunc(args, isDatabase):
		if i := slices.IndexFunc(args, isUnknownFile); i >= 0 {
			return "", fmt.Errorf("cannot map %s: it is neither a crawl nor in a format that wend reads links from; for a graph, use --graph", args[i])
		}
		return j.crawlInto(cmd, &j.crawl, args)
	case len(args) > 1 || len(args) == 1 && j.crawl.database != "":
		return "", errors.New("name either one database, or what to crawl")
	case j.crawl.refresh:
		return j.crawlInto(cmd, &j.crawl, args)
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if typed(cmd.Flags(), f.Name) && !slices.Contains([]string{"output", "open", "from", "since", "db", "refresh", "config", "no-config"}, f.Name) {
			err = fmt.Errorf("--%s is for crawling, and a database is drawn as it is", f.Name)
		}
	})
	return append(args, j.crawl.database)[0], err
}

// isUnknownFile reports whether neither a file's name nor its start shows a format with links.
func isUnknownFile(arg string) bool {
	if info, err := os.Stat(arg); err != nil || !info.Mode().IsRegular() || archive.IsName(arg) {
		return false
	}
	file, err := os.Open(arg)
	if err != nil {
		return false // the crawl says why
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1024))
	return links.Detect(arg, head) == ""
}

func (j *mapJob) makeMap(ctx context.Context, database string, began time.Time, earlier atlas.Positions) (*atlas.Map, error) {
	var m *atlas.Map
	err := j.readCrawl(ctx, database, func(db store.Reader) error {
		j.status.show("Reading the crawl")
		g, err := graph.Load(ctx, db)
		j.status.clear()
		if err != nil {
			return cannotRead(engine.Display(database), err)
		}
		if len(g.Pages) == 0 {
			return answerNo(atlas.ErrEmpty)
		}
		if g.Crawled.Before(began.Truncate(time.Millisecond)) {
			j.warnf("the crawl in %s is from %s; --refresh renews it", engine.Display(database), humanize.RelTime(g.Crawled, time.Now().Add(time.Second), "ago", "ahead"))
		}
		if m, err = j.layOut(ctx, db, g, earlier); err != nil || !slices.ContainsFunc(j.outputs, isPage) {
			return err
		}
		return j.survey(ctx, db, m.Graph) // last, so that its memory does not add to the layout's
	})
	return m, err
}

func (j *mapJob) layOut(ctx context.Context, db store.Reader, g *graph.Graph, earlier atlas.Positions) (*atlas.Map, error) {
	mapWith := func(ctx context.Context, options atlas.Options) (*atlas.Map, error) {
		return atlas.New(ctx, g, options)
	}
	if j.since != "" {
		comparison, err := j.compare(ctx, db, g)
		if err != nil {
			return nil, err
		}
		g, mapWith, j.lists = comparison.Graph, comparison.Map, []survey.List{comparison.Changes()}
	}
	options := j.mapOptions(g, earlier, "page")
	if j.from != "" && len(options.From) == 0 {
		return nil, fmt.Errorf("%s has none of this crawl's pages, such as %s", j.from, g.Pages[0].URL)
	}
	return mapWith(ctx, options)
}

func (j *mapJob) compare(ctx context.Context, db store.Reader, g *graph.Graph) (c *survey.Comparison, err error) {
	err = j.readCrawl(ctx, j.since, func(older store.Reader) (err error) {
		c, err = survey.Compare(ctx, older, db, g)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	return c, nil
}

// survey makes the lists of problems that a page shows.
func (j *mapJob) survey(ctx context.Context, db store.Reader, g *graph.Graph) error {
	j.status.show("Looking for problems")
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	problems, err := survey.Problems(ctx, db, g, dir)
	if err != nil {
		return err
	}
	findings, err := survey.Audit(ctx, db, g)
	j.lists = append(j.lists, problems, findings)
	return err
}

// mapOptions returns the options for a graph, whose places are called noun.
func (j *mapJob) mapOptions(g *graph.Graph, earlier atlas.Positions, noun string) atlas.Options {
	return atlas.Options{
		From: earlier.Match(g),
		Progress: func(done float64) {
			j.status.show(fmt.Sprintf("Placing %s: %.0f%%", prose.Count(len(g.Pages), noun), 100*done))
		},
		NoDistricts: !slices.ContainsFunc(j.outputs, func(file string) bool { return mapFormat(file) != ".csv" }),
	}
}
