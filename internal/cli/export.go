package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/report"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/weburl"
)

type exportFlags struct{ format, output, base string }

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	exporters := map[string]report.Exporter{
		"csv": report.PagesCSV, "links-csv": report.LinksCSV, "jsonl": report.JSONLines,
		"graphml": report.GraphML, "gexf": report.GEXF, "dot": report.DOT,
		"sitemap": func(ctx context.Context, w io.Writer, db store.Reader) error { return a.exportSitemap(ctx, w, db, f) },
	}
	ofPages := map[string]func(ctx context.Context, db store.Reader, database, output string) error{"wacz": a.exportWACZ, "mirror": a.exportMirror}
	formats := slices.Concat(slices.Sorted(maps.Keys(exporters)), slices.Sorted(maps.Keys(ofPages)))
	cmd := &cobra.Command{
		Use:   "export DB --format FORMAT",
		Short: "Write a crawl's graph, or its pages",
		Long: `Write a crawl's graph for other programs. The formats are:

  csv         a row for each URL
  links-csv   a row for each link
  jsonl       a line for each URL, with its links
  graphml     for networkx, igraph, yEd and Cytoscape
  gexf        for Gephi
  dot         for Graphviz
  sitemap     the site's real HTML pages, for search engines

These write the pages of a crawl that was made with --warc, or from an archive:

  mirror      a folder that opens from disk
  wacz        one file, which ReplayWeb.page opens

DB is a SQLite file or a postgres:// URL. Without --format, the name given to -o decides.`,
		Example: `  wend export example.org.db --format links-csv > links.csv
  wend export example.org.db -o site.gexf
  wend export example.org.db --format mirror -o copy
  wend export public.db --format sitemap --base https://example.org/ -o public/sitemap.xml`,
		Args: wantArguments(1, 1, "one database"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if implied := exportFormatOf(f.output); slices.Contains(formats, implied) && !typed(cmd.Flags(), "format") {
				f.format = implied
			}
			known := slices.Contains(formats, f.format)
			switch {
			case !known && f.format != "":
				return fmt.Errorf("unknown format %q; the formats are %s", f.format, strings.Join(formats, ", "))
			case !known:
				return fmt.Errorf("give --format: one of %s", strings.Join(formats, ", "))
			case typed(cmd.Flags(), "base") && f.format != "sitemap":
				return errors.New("--base is for --format sitemap only")
			case sameFile(f.output, args[0]):
				return fmt.Errorf("-o %s would replace the database", f.output)
			case archive.IsName(f.output) && exportFormatOf(f.output) != f.format:
				return fmt.Errorf("-o %s is named as an archive, which --format %s does not write", f.output, f.format)
			}
			return a.readCrawl(cmd.Context(), args[0], func(db store.Reader) error {
				if export := ofPages[f.format]; export != nil {
					return export(cmd.Context(), db, args[0], f.output)
				}
				return a.writeResult(f.output, func(w io.Writer) error { return exporters[f.format](cmd.Context(), w, db) })
			})
		},
	}
	cmd.Flags().StringVar(&f.format, "format", "", "write `FORMAT`: "+strings.Join(formats, ", "))
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to `FILE`, not standard output; for a mirror, the folder")
	cmd.Flags().StringVar(&f.base, "base", "", "for a sitemap: the `URL` at which it, and a crawled folder, will be served")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func exportFormatOf(file string) string {
	switch extension := strings.ToLower(filepath.Ext(file)); extension {
	case ".xml":
		return "sitemap"
	case ".gv":
		return "dot"
	default:
		return strings.TrimPrefix(extension, ".")
	}
}

func (a *app) exportSitemap(ctx context.Context, w io.Writer, db store.Reader, f exportFlags) error {
	var sitemap report.Sitemap
	if f.base != "" {
		base, err := weburl.Parse(f.base)
		if err != nil || base.Scheme() != "http" && base.Scheme() != "https" {
			return errors.New("--base takes an http or https URL")
		}
		sitemap.Base = strings.TrimSuffix(base.WithoutCredentials().WithoutFragment().WithoutQuery().String(), "/") + "/"
	}
	if !isStdout(f.output) {
		sitemap.Part = func(number int, write func(io.Writer) error) (string, error) {
			extension := filepath.Ext(f.output)
			name := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(f.output, extension), number, extension)
			return url.PathEscape(filepath.Base(name)), replaceFile(name, write)
		}
	}
	tooLong, err := sitemap.Write(ctx, w, db)
	switch {
	case errors.Is(err, report.ErrSitemapTooBig):
		return fmt.Errorf("%w; give -o FILE, and wend writes an index with its parts beside it", err)
	case errors.Is(err, report.ErrNoSitemapPages) && f.base == "":
		return fmt.Errorf("%w; for a crawl of a folder, give --base with the URL at which it is served", err)
	case tooLong > 0:
		a.warnf("left out %s longer than a sitemap allows", prose.Count(tooLong, "URL"))
	}
	return err
}
