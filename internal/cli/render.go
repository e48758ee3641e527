package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/render"
	"github.com/wend/wend/weburl"
)

// renderFlags are the flags of every command that can use a browser.
type renderFlags struct {
	mode, browser string
	set           *pflag.FlagSet
}

func (f *renderFlags) register(cmd *cobra.Command) {
	addChoice(cmd, &f.mode, "render", "run JavaScript in a browser, where a page needs that or always", "off", "auto", "always")
	f.set = cmd.Flags()
	flag := cmd.Flags().Lookup("render")
	flag.Value, flag.NoOptDefVal = renderMode{flag.Value}, "auto"
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "auto" || arg == "always" }); i >= 0 && flag.Changed {
			return fmt.Errorf("write --render=%s, or ./%[1]s for a file of that name", args[i])
		}
		return nil
	}
	cmd.Flags().StringVar(&f.browser, "browser", "", "render with the Chromium, Chrome, Edge or headless shell at `PATH`")
}

// A renderMode also takes true and false, as wend.toml would have them.
type renderMode struct{ pflag.Value }

func (m renderMode) Set(text string) error {
	return m.Value.Set(cmp.Or(map[string]string{"true": "auto", "false": "off"}[text], text))
}

func (f *renderFlags) isOn() bool { return f.mode == "auto" || f.mode == "always" }

// apply gives a crawl its browser, which starts at first need. One that is resumed
// without its starts may have been rendering, and so gets one in any case.
func (f *renderFlags) apply(cfg *crawl.Config, resumes bool) error {
	if f.set.Changed("browser") && !typed(f.set, "browser") && isInWorkingFolder(f.browser) {
		return errors.New("a settings file cannot name a program in the working folder as the browser, since that may be a stranger's; give --browser")
	}
	if f.isOn() {
		cfg.Render = crawl.RenderMode(f.mode)
		if _, err := render.Find(f.browser); err != nil {
			return err
		}
	}
	if f.isOn() || resumes {
		cfg.Renderer = &render.Browser{Path: f.browser, OnNoSandbox: func() {
			fmt.Fprintln(os.Stderr, "wend: this system does not let the browser's sandbox run, so it runs without")
		}}
	}
	return nil
}

func isInWorkingFolder(program string) bool {
	path, err := exec.LookPath(program)
	if err != nil {
		return false
	}
	here, _ := os.Stat(".")
	path, _ = filepath.Abs(path) // it has been found
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, here) {
			return true
		}
	}
	return false
}

// closeBrowser ends what apply has given a crawl.
func closeBrowser(cfg *crawl.Config) {
	if browser, ok := cfg.Renderer.(*render.Browser); ok {
		browser.Close()
	}
}

// A pageRenderer renders single pages, for links and get. It does so by a crawl that
// follows no link, so that the page's scripts are held to the same rules.
type pageRenderer struct {
	*app
	config crawl.Config
}

// newPageRenderer returns nil without --render. Base has the client and the limits.
func (a *app) newPageRenderer(f *renderFlags, base crawl.Config) (*pageRenderer, error) {
	if !f.isOn() {
		return nil, nil
	}
	base.MaxDepth, base.IgnoreRobots = new(0), true
	r := &pageRenderer{a, base}
	return r, f.apply(&r.config, false)
}

func (r *pageRenderer) close() {
	if r != nil {
		closeBrowser(&r.config)
	}
}

func (r *pageRenderer) handles(mediaType string) bool {
	return r != nil && format.Is(mediaType, format.WebPage)
}

// document returns a page's live document, or the served one if it needs no browser.
// Content, if it is not nil, stands in for what is at the URL. A *fetch.Error says why
// the page is dead or incomplete, and may come with a document.
func (r *pageRenderer) document(ctx context.Context, u weburl.URL, content []byte) (body []byte, charset string, err error) {
	db, err := crawl.OpenTemporary(ctx)
	if err != nil {
		return nil, "", err
	}
	defer func() { err = cmp.Or(err, db.Close()) }()
	cfg, route := r.config, graph.RouteOf(u)
	if content != nil {
		cfg.Documents = map[weburl.URL][]byte{u: content}
	}
	cfg.OnBody = func(resp *fetch.Response) (err error) {
		if graph.RouteOf(resp.URL) == route {
			charset = resp.Charset
			body, err = io.ReadAll(io.LimitReader(resp.Body, maxLocalBody))
		}
		return err
	}
	var failure error
	cfg.OnPage = func(p crawl.Page) {
		if at, _ := weburl.Parse(p.URL); graph.RouteOf(at) == route && p.State != crawl.OK && p.State != crawl.Redirect {
			failure = &fetch.Error{URL: u, Err: errors.New(p.Reason)}
		}
	}
	stats, err := db.Run(ctx, cfg, u)
	if len(stats.HeldBack) > 0 {
		r.warnf("%s: held back what its scripts asked for (%s)", u.Redacted(), prose.Tally(stats.HeldBack))
	}
	return body, charset, cmp.Or(err, failure)
}
