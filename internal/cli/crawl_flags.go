package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// crawlFlags are the flags that crawl, check and map share.
type crawlFlags struct {
	database string
	external string // "check" or "skip"; set it before register for another default

	client            clientFlags
	set               *pflag.FlagSet
	given             crawl.Config // with the defaults that help shows
	include, exclude  []string
	maxDepth, retries int
}

func (f *crawlFlags) register(cmd *cobra.Command) {
	c, flags := &f.given, cmd.Flags()
	f.set = flags
	flags.SortFlags = false
	flags.StringVar(&f.database, "db", "", "keep the crawl in this SQLite `FILE`, or at a postgres:// URL")
	addChoice(cmd, &c.Scope, "scope", "follow URLs under a start's folder, on its host, in its domain, or all",
		crawl.ScopePrefix, crawl.ScopeHost, crawl.ScopeDomain, crawl.ScopeAll)
	flags.StringArrayVar(&f.include, "include", nil, "fetch only URLs that match this `REGEXP`")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "do not fetch URLs that match this `REGEXP`")
	flags.StringSliceVar(&c.Schemes, "schemes", nil, "fetch only the schemes in this `LIST`, such as http,https")
	addChoice(cmd, &c.Query, "query", "fetch URLs with a query, only record them, or fetch them without it",
		crawl.QueryKeep, crawl.QuerySkip, crawl.QueryStrip)
	external := []string{"skip", "check"}
	if f.external == "check" {
		external = []string{"check", "skip"}
	}
	addChoice(cmd, &f.external, "external", "whether links to other hosts are tried; they are never followed", external...)
	flags.BoolVar(&c.NoFollow, "nofollow", false, `do not follow links marked rel="nofollow"`)
	flags.BoolVar(&c.Sitemap, "sitemap", false, "start from the site's sitemaps too")
	addChoice(cmd, &c.Order, "order", "breadth or depth first; exact with --concurrency 1", crawl.BreadthFirst, crawl.DepthFirst)

	flags.IntVar(&c.MaxPages, "max-pages", 0, "stop after fetching `N` URLs")
	flags.IntVar(&f.maxDepth, "max-depth", 0, "go at most `N` clicks from a start")
	flags.DurationVar(&c.MaxTime, "max-time", 0, "stop after this `TIME`, such as 90s or 1h")

	flags.IntVar(&c.Concurrency, "concurrency", 64, "`N` requests at a time")
	flags.IntVar(&c.PerHost, "per-host", 4, "`N` requests at a time to one host")
	flags.DurationVar(&c.Delay, "delay", 0, "pause for this `TIME` between a host's requests")
	flags.DurationVar(&c.Timeout, "timeout", 30*time.Second, "give up on a request after this `TIME`")
	flags.IntVar(&f.retries, "retries", 2, "try a failed request `N` more times")

	c.MaxBody = 32 << 20
	flags.Var((*byteSize)(&c.MaxBody), "max-body", "read at most this `SIZE` of a document")
	flags.IntVar(&c.MaxURLLength, "max-url-length", 4096, "cut off URLs longer than `N` bytes")
	flags.IntVar(&c.MaxRepeats, "max-repeats", 4, "cut off paths in which a segment stands more than `N` times")
	flags.IntVar(&c.MaxVariants, "max-variants", 20_000, "cut off a path's queries after `N` of them")
	flags.IntVar(&c.MaxChain, "max-chain", 5_000, "cut off pages more than `N` clicks from a start")

	flags.BoolVar(&c.IgnoreRobots, "ignore-robots", false, "do not obey robots.txt")
	flags.BoolVar(&c.AllowPrivate, "allow-private", false, "follow links to loopback, private and link-local addresses")
	f.client.register(flags)
}

// config returns the settings and the starts. What no flag gave is left zero,
// so that a stored crawl can supply it.
func (f *crawlFlags) config(args []string) (crawl.Config, []weburl.URL, error) {
	c := f.given
	c.CheckExternal = f.external == "check"
	c.Order, c.Scope, c.Query = ifGiven(f, "order", c.Order), ifGiven(f, "scope", c.Scope), ifGiven(f, "query", c.Query)
	c.MaxDepth, c.Retries = ifGiven(f, "max-depth", &f.maxDepth), ifGiven(f, "retries", &f.retries)
	c.Timeout, c.MaxBody = ifGiven(f, "timeout", c.Timeout), ifGiven(f, "max-body", c.MaxBody)
	var errs []error
	check := func(name string, value, least int64) {
		if f.set.Changed(name) && value < least {
			errs = append(errs, fmt.Errorf("--%s cannot be %s", name, f.set.Lookup(name).Value))
		}
	}
	for _, count := range []struct {
		name  string
		value *int
	}{
		{"concurrency", &c.Concurrency}, {"per-host", &c.PerHost}, {"max-url-length", &c.MaxURLLength},
		{"max-repeats", &c.MaxRepeats}, {"max-variants", &c.MaxVariants}, {"max-chain", &c.MaxChain},
	} {
		*count.value = ifGiven(f, count.name, *count.value)
		check(count.name, int64(*count.value), 1)
	}
	check("timeout", int64(c.Timeout), 1)
	check("max-body", c.MaxBody, 1)
	check("max-pages", int64(c.MaxPages), 0)
	check("max-depth", int64(f.maxDepth), 0)
	check("max-time", int64(c.MaxTime), 0)
	check("delay", int64(c.Delay), 0)
	check("retries", int64(f.retries), 0)
	if f.set.Changed("delay") && c.PerHost == 0 {
		c.PerHost = f.given.PerHost // so that even "--delay 0" ends the pacing
	}

	for i, name := range c.Schemes {
		c.Schemes[i] = strings.ToLower(strings.TrimSpace(name))
		if !isKnownScheme(c.Schemes[i]) {
			errs = append(errs, fmt.Errorf("--schemes: %q is not a scheme that wend knows, such as https or ftp", name))
		}
	}

	compile := func(name string, texts []string) (patterns []*regexp.Regexp) {
		for _, text := range texts {
			p, err := regexp.Compile(text)
			if patterns = append(patterns, p); err != nil {
				errs = append(errs, fmt.Errorf("--%s: %w", name, err))
			}
		}
		return patterns
	}
	c.Include, c.Exclude = compile("include", f.include), compile("exclude", f.exclude)
	starts := make([]weburl.URL, len(args))
	for i, arg := range args {
		var err error
		starts[i], err = resolveInput(arg)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return c, nil, err
	}
	var err error
	c.Client, err = f.client.client(starts)
	return c, starts, err
}

func ifGiven[T any](f *crawlFlags, name string, value T) (given T) {
	if f.set.Changed(name) {
		return value
	}
	return given
}

// isKnownScheme keeps a slip in --schemes from passing a check by skipping every link.
func isKnownScheme(name string) bool {
	u, err := weburl.Parse(name + "://host/")
	return err == nil && u.Scheme() == name && (fetch.Retrievable(u) || scheme.DefaultPort(name) > 0 || hasGateway(name))
}

// hasGateway reports whether SCHEME_proxy is set.
func hasGateway(scheme string) bool {
	variable := strings.ReplaceAll(scheme, ".", "_") + "_proxy"
	return os.Getenv(variable)+os.Getenv(strings.ToUpper(variable)) != ""
}
