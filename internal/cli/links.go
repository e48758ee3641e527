package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

type linksFlags struct {
	clientFlags
	render       renderFlags
	base, format string
	json         bool
	timeout      time.Duration
	maxBody      byteSize
}

func (a *app) linksCommand() *cobra.Command {
	f := linksFlags{maxBody: 32 << 20}
	cmd := &cobra.Command{
		Use:   "links INPUT...",
		Short: "Print a document's links",
		Long: `Print the links of each document as absolute URLs, one a line, in the order in
which they stand. No link is followed. An INPUT is a URL, a file, or - for
standard input.

The formats are HTML, XHTML, SVG, CSS, Markdown, reStructuredText, AsciiDoc,
Jupyter notebooks, plain text, mail, CSV, TSV, bookmark exports, sitemaps, RSS,
Atom, OPML, gophermaps, gemtext, PDF, EPUB, Word, Excel, PowerPoint,
OpenDocument, BibTeX, RIS, MARC 21, and the listings of folders and of FTP,
news, WAIS and Prospero servers. The format is told from the media type, the
name and the first bytes. Encodings, line ends and a table's separator are
found by themselves.

The exit status is 1 if an input has no links or could not be retrieved, and 2
if it could not be read in full.`,
		Example: `  wend links https://example.org/
  wend links README.md bookmarks.html catalogue.csv | sort -u
  wend links --base https://example.org/docs/ build/index.html
  wend links --json gopher://gopher.example.org/
  cat notes | wend links --type md -`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.runLinks(cmd.Context(), &f, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "resolve links as though the document were at `URL`")
	flags.StringVar(&f.format, "type", "", "read inputs as `TYPE`: an extension such as md or csv, or a media type with an optional charset")
	flags.BoolVar(&f.json, "json", false, "print a JSON object a link, with its kind, text and place")
	flags.DurationVar(&f.timeout, "timeout", 30*time.Second, "give up on a URL after this long")
	flags.Var(&f.maxBody, "max-body", "read at most this `SIZE` from a server")
	f.render.register(cmd)
	f.register(flags)
	return cmd
}

// A lister prints the links of one input after another.
type lister struct {
	*app
	flags     *linksFlags
	client    *fetch.Client
	renderer  *pageRenderer // or nil
	base      weburl.URL    // from --base, or zero
	mediaType string        // from --type, or empty
	out       *bufio.Writer
	status    int // the worst so far
}

func (a *app) runLinks(ctx context.Context, f *linksFlags, args []string) error {
	if len(args) == 0 && !isTerminal(a.stdin) {
		args = []string{"-"}
	}
	l := &lister{app: a, flags: f, out: bufio.NewWriter(a.stdout)}
	if err := l.configure(args); err != nil {
		return fmt.Errorf("%w (see 'wend links --help')", err)
	}
	var names []string
	var urls []weburl.URL
	for _, arg := range args {
		if u, err := linksInputURL(arg); err != nil {
			l.fail(err)
		} else {
			names, urls = append(names, arg), append(urls, u)
		}
	}
	var err error
	if l.client, err = f.client(urls); err != nil {
		return err
	}
	defer l.client.Close()
	if l.renderer, err = a.newPageRenderer(&f.render, crawl.Config{Client: l.client, Timeout: f.timeout, MaxBody: int64(f.maxBody)}); err != nil {
		return err
	}
	defer l.renderer.close()
	for i, name := range names {
		listErr := l.list(ctx, name, urls[i])
		if err := errors.Join(l.out.Flush(), ctx.Err()); err != nil {
			return err
		}
		if listErr != nil {
			l.fail(listErr)
		}
	}
	if l.status != exitDone {
		return &statusError{status: l.status}
	}
	return nil
}

func (l *lister) configure(args []string) (err error) {
	f := l.flags
	switch {
	case len(args) == 0:
		return errors.New("links takes at least one URL or file")
	case f.timeout <= 0 || f.maxBody <= 0:
		return errors.New("--timeout and --max-body must be more than 0")
	}
	if f.base != "" {
		if l.base, err = resolveInput(f.base); err != nil {
			return fmt.Errorf("--base: %w", err)
		}
	}
	if f.format != "" {
		l.mediaType = mediaTypeNamed(f.format)
		if l.mediaType == "" {
			return unknownType(f.format)
		}
	}
	return nil
}

// linksInputURL places standard input in the working folder.
func linksInputURL(arg string) (weburl.URL, error) {
	if arg == "-" {
		arg = "." + string(os.PathSeparator)
	}
	return resolveInput(arg)
}

// fail reports the failure of one input without stopping the others.
func (l *lister) fail(err error) {
	status := exitTrouble
	if e, ok := errors.AsType[*statusError](err); ok {
		status = e.status
	}
	l.warnf("%v", err)
	l.status = max(l.status, status)
}

// list prints the links that were found in an input, even when it returns an error.
func (l *lister) list(ctx context.Context, arg string, u weburl.URL) error {
	in, err := l.load(ctx, arg, u)
	if err != nil {
		return err
	}
	if len(in.body) == 0 {
		return answerNo(fmt.Errorf("%s: no links found: it is empty", in.name))
	}
	mediaType := l.mediaType
	if mediaType == "" {
		if mediaType, err = in.format(); err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
	}
	if name, _, _ := strings.Cut(mediaType, ";"); l.renderer.handles(name) && !in.cut {
		if mediaType, err = l.render(ctx, arg, &in); err != nil {
			return err
		}
	}
	if !l.base.IsZero() {
		in.url = l.base
	}
	// The user's password must not spread to every relative link.
	doc, err := links.Parse(in.body, in.url.WithoutPassword(), mediaType)
	printed := l.print(in.name, doc)
	switch {
	case in.cut:
		return fmt.Errorf("%s: only the first %v were read; raise --max-body", in.name, &l.flags.maxBody)
	case in.partial != nil:
		return in.partial
	case err != nil:
		return fmt.Errorf("%s: %w", in.name, err)
	case doc.Truncated:
		return fmt.Errorf("%s: too large or too tangled to read in full; %s printed", in.name, prose.Count(printed, "link"))
	case doc.Shell && printed == 0 && l.renderer == nil:
		return answerNo(fmt.Errorf("%s: no links found: the page is made by JavaScript, which --render runs", in.name))
	case printed == 0:
		return answerNo(fmt.Errorf("%s: no links found (read as %s)", in.name, mediaType))
	}
	return nil
}

type linkRecord struct {
	URL      string `json:"url"`
	Kind     string `json:"kind"`
	Text     string `json:"text,omitempty"`
	Source   string `json:"source"`
	Line     int32  `json:"line"`
	Column   int32  `json:"column"`
	Place    string `json:"place,omitempty"`
	NoFollow bool   `json:"nofollow,omitempty"`
}

// print returns how many links were valid URLs. A failure to write shows in Flush.
func (l *lister) print(source string, doc *links.Document) (printed int) {
	encoder := json.NewEncoder(l.out)
	encoder.SetEscapeHTML(false)
	for _, link := range doc.Links {
		switch link.Rel {
		case links.RelComputed, links.RelLabel, links.RelPost, links.RelWiki, links.RelAddress:
			continue // only its site's generator makes a URL of it
		}
		u, err := doc.Base.Resolve(link.Ref)
		if err != nil {
			l.out.Flush()
			l.warnf("%s: %v", prose.Place(source, int(link.Line), int(link.Column), safetext.Line(doc.Place(link))), err)
			continue
		}
		printed++
		if l.flags.json {
			_ = encoder.Encode(linkRecord{u.Redacted(), link.Kind.String(), link.Text, source, link.Line, link.Column, doc.Place(link), link.NoFollow})
		} else {
			fmt.Fprintln(l.out, u)
		}
	}
	return printed
}
