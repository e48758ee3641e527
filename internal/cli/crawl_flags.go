package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// crawlFlags are the flags that crawl, check and map share. Most are made from
// the table in package settings.
type crawlFlags struct {
	database string
	external string // "check" or "skip"; set it before register for another default
	refresh  bool   // a command that has --refresh registers it

	client clientFlags
	render renderFlags
	set    *pflag.FlagSet
	values settings.Settings // the flags' values, which start as the defaults
}

func (f *crawlFlags) register(cmd *cobra.Command) {
	f.set = cmd.Flags()
	f.set.SortFlags = false
	f.values = settings.Settings{MaxDepth: new(0)}.WithDefaults()
	f.set.StringVar(&f.database, "db", "", "keep the crawl in this SQLite `FILE`, or at a postgres:// URL")
	for _, row := range settings.Table() {
		switch {
		case row.Usage != "":
			f.addSetting(cmd, row)
		case row.Key == "external":
			choices := []string{"skip", "check"}
			if f.external == "check" {
				choices = []string{"check", "skip"}
			}
			addChoice(cmd, &f.external, row.Key, "whether links to other hosts are tried; they are never followed", choices...)
		}
	}
	f.render.register(cmd)
	f.client.register(f.set)
}

func (f *crawlFlags) addSetting(cmd *cobra.Command, row settings.Row) {
	switch value := row.In(&f.values).Addr().Interface().(type) {
	case *bool:
		f.set.BoolVar(value, row.Key, false, row.Usage)
	case *int:
		f.set.IntVar(value, row.Key, *value, row.Usage)
	case **int:
		f.set.IntVar(*value, row.Key, **value, row.Usage)
	case *int64:
		f.set.Var((*byteSize)(value), row.Key, row.Usage)
	case *time.Duration:
		f.set.DurationVar(value, row.Key, *value, row.Usage)
	case *string:
		addChoice(cmd, value, row.Key, row.Usage, row.Choices...)
	case *[]string:
		if row.In(new(crawl.Config)).Type() == reflect.TypeFor[[]*regexp.Regexp]() {
			f.set.StringArrayVar(value, row.Key, nil, row.Usage) // a pattern may hold commas
		} else {
			f.set.StringSliceVar(value, row.Key, nil, row.Usage)
		}
	}
}

// config returns the settings and the starts. What no flag gave is left zero,
// so that a stored crawl can supply it.
func (f *crawlFlags) config(args []string) (crawl.Config, []weburl.URL, error) {
	c := crawl.Config{CheckExternal: f.external == "check", Refresh: f.refresh, Prune: len(args) > 0}
	var errs []error
	for _, row := range settings.Table() {
		if row.Usage != "" && f.set.Changed(row.Key) {
			errs = append(errs, f.copySetting(row, &c))
		}
	}
	if f.set.Changed("delay") {
		c.PerHost = cmp.Or(c.PerHost, f.values.PerHost) // so that even "--delay 0" ends the pacing
	}
	for i, name := range c.Schemes {
		c.Schemes[i] = strings.ToLower(strings.TrimSpace(name))
		if !isKnownScheme(c.Schemes[i]) {
			errs = append(errs, fmt.Errorf("--schemes: %q is not a scheme that wend knows, such as https or ftp", name))
		}
	}
	starts := make([]weburl.URL, len(args))
	for i, arg := range args {
		var err error
		starts[i], err = resolveInput(arg)
		errs = append(errs, err)
	}
	errs = append(errs, f.render.apply(&c, false))
	if err := errors.Join(errs...); err != nil {
		return c, nil, err
	}
	var err error
	c.Client, err = f.client.client(starts)
	return c, starts, err
}

// copySetting checks a flag's value, and sets its field in c.
func (f *crawlFlags) copySetting(row settings.Row, c *crawl.Config) error {
	value, field := row.In(&f.values), row.In(c)
	if patterns, ok := field.Addr().Interface().(*[]*regexp.Regexp); ok {
		for _, text := range value.Interface().([]string) {
			p, err := regexp.Compile(text)
			if err != nil {
				return fmt.Errorf("--%s: %w", row.Key, err)
			}
			*patterns = append(*patterns, p)
		}
		return nil
	}
	zeroMeansDefault := value.CanInt() && row.Default != nil
	if number := reflect.Indirect(value); number.CanInt() && (number.Int() < 0 || number.Int() == 0 && zeroMeansDefault) {
		return fmt.Errorf("--%s cannot be %s", row.Key, f.set.Lookup(row.Key).Value)
	}
	field.Set(value.Convert(field.Type()))
	return nil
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
