package crawl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// settings are the part of a Config that is stored. The JSON is part of the
// database's format, and its keys are the command's flags.
type settings struct {
	Starts   []string    `json:"starts,omitempty"`
	Order    Order       `json:"order,omitempty"`
	Query    Query       `json:"query,omitempty"`
	NoFollow bool        `json:"nofollow,omitempty"`
	Root     string      `json:"root,omitempty"`
	Remap    [][2]string `json:"remap,omitempty"`

	Scope   Scope    `json:"scope,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	Schemes []string `json:"schemes,omitempty"`

	CheckExternal bool     `json:"external,omitempty"`
	CheckOwnHost  bool     `json:"own-host,omitempty"`
	Sitemap       bool     `json:"sitemap,omitempty"`
	IgnoreRobots  bool     `json:"ignore-robots,omitempty"`
	AllowPrivate  bool     `json:"allow-private,omitempty"`
	MaxBody       int64    `json:"max-body,omitempty"`
	MaxURLLength  int      `json:"max-url-length,omitempty"`
	MaxRepeats    int      `json:"max-repeats,omitempty"`
	MaxVariants   int      `json:"max-variants,omitempty"`
	MaxChain      int      `json:"max-chain,omitempty"`
	MaxPages      int      `json:"max-pages,omitempty"`
	MaxDepth      *int     `json:"max-depth,omitempty"`
	PerHost       int      `json:"per-host,omitempty"`
	Delay         duration `json:"delay,omitzero"`

	Concurrency int      `json:"concurrency,omitempty"`
	Timeout     duration `json:"timeout,omitzero"`
	Retries     *int     `json:"retries,omitempty"`
	UserAgent   string   `json:"user-agent,omitempty"`
	FixedPace   bool     `json:"fixed-pace,omitempty"`
	Credentials bool     `json:"credentials,omitempty"` // some were given; they are never stored
}

// A latitude says when a setting may differ from the stored one.
type latitude uint8

const (
	never latitude = iota
	onRefresh
	aloneAndRejudged // when no other worker is live; verdicts may change with it
	alone
	always
)

func latitudeOf(key string) latitude {
	switch key {
	case "scope", "include", "exclude", "schemes":
		return onRefresh
	case "external", "own-host", "sitemap", "ignore-robots", "allow-private",
		"max-body", "max-url-length", "max-repeats", "max-variants", "max-chain":
		return aloneAndRejudged
	case "max-pages", "max-depth", "per-host", "delay":
		return alone
	case "concurrency", "timeout", "retries", "user-agent", "fixed-pace", "credentials":
		return always
	}
	return never
}

// A duration is stored as text, so that a conflict shows it as it was typed.
type duration struct{ time.Duration }

func (d duration) IsZero() bool                 { return d.Duration == 0 }
func (d duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	return err
}

// newSettings checks a Config, and leaves zero what it does not set.
func newSettings(cfg *Config, starts []weburl.URL) (settings, error) {
	s := settings{
		Order: cfg.Order, Query: cfg.Query, NoFollow: cfg.NoFollow, Scope: cfg.Scope,
		Include: patternTexts(cfg.Include), Exclude: patternTexts(cfg.Exclude),
		CheckExternal: cfg.CheckExternal, CheckOwnHost: cfg.CheckOwnHost, Sitemap: cfg.Sitemap,
		IgnoreRobots: cfg.IgnoreRobots, AllowPrivate: cfg.AllowPrivate, MaxBody: cfg.MaxBody,
		MaxURLLength: cfg.MaxURLLength, MaxRepeats: cfg.MaxRepeats, MaxVariants: cfg.MaxVariants, MaxChain: cfg.MaxChain,
		MaxPages: cfg.MaxPages, MaxDepth: cfg.MaxDepth, PerHost: cfg.PerHost, Delay: duration{cfg.Delay},
		Concurrency: cfg.Concurrency, Timeout: duration{cfg.Timeout}, Retries: cfg.Retries,
		FixedPace: cfg.Concurrency > 0 || cfg.PerHost > 0 || cfg.Delay > 0,
	}
	if cfg.Client != nil {
		s.UserAgent = cfg.Client.UserAgent
	}
	for _, name := range cfg.Schemes {
		s.Schemes = append(s.Schemes, strings.ToLower(name))
	}
	slices.Sort(s.Schemes)
	for _, m := range cfg.Remap {
		if m.From.IsZero() || m.To.IsZero() {
			return s, errors.New("a remap needs two URLs")
		}
		s.Remap = append(s.Remap, [2]string{identity(m.From).String(), identity(m.To).String()})
	}
	seen := map[weburl.URL]bool{}
	for _, u := range starts {
		start, err := storedStart(u, cfg.Documents)
		if err != nil {
			return s, err
		}
		if key := scheme.Normalize(start); !seen[key] {
			seen[key] = true
			s.Starts = append(s.Starts, start.String())
		}
	}
	var err error
	if cfg.Root != "" {
		s.Root, err = filepath.Abs(cfg.Root)
		if err == nil && !isFolder(s.Root) {
			err = fmt.Errorf("the root %s is not a folder", cfg.Root)
		}
	}
	negative := min(cfg.MaxPages, cfg.Concurrency, cfg.PerHost, cfg.MaxURLLength, cfg.MaxRepeats, cfg.MaxVariants, cfg.MaxChain,
		*cmp.Or(cfg.MaxDepth, new(0)), *cmp.Or(cfg.Retries, new(0))) < 0 || min(cfg.MaxTime, cfg.Delay, cfg.Timeout) < 0 || cfg.MaxBody < 0
	if negative {
		err = errors.New("a limit cannot be negative")
	}
	return s, cmp.Or(err,
		oneOf("order", s.Order, BreadthFirst, DepthFirst),
		oneOf("scope", s.Scope, ScopePrefix, ScopeHost, ScopeDomain, ScopeAll),
		oneOf("query", s.Query, QueryKeep, QuerySkip, QueryStrip))
}

func oneOf[T ~string](what string, value T, choices ...T) error {
	if value != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("%s is %q, and must be one of %q", what, value, choices)
	}
	return nil
}

func patternTexts(patterns []*regexp.Regexp) (texts []string) {
	for _, p := range patterns {
		texts = append(texts, p.String())
	}
	slices.Sort(texts)
	return texts
}

func (s settings) withDefaults() settings {
	s.Order, s.Scope, s.Query = cmp.Or(s.Order, BreadthFirst), cmp.Or(s.Scope, ScopePrefix), cmp.Or(s.Query, QueryKeep)
	s.Concurrency, s.PerHost = cmp.Or(s.Concurrency, 64), cmp.Or(s.PerHost, 4)
	s.Timeout.Duration, s.Retries = cmp.Or(s.Timeout.Duration, 30*time.Second), cmp.Or(s.Retries, new(2))
	s.MaxBody, s.MaxURLLength = cmp.Or(s.MaxBody, 32<<20), cmp.Or(s.MaxURLLength, 4096)
	s.MaxRepeats, s.MaxVariants, s.MaxChain = cmp.Or(s.MaxRepeats, 4), cmp.Or(s.MaxVariants, 20_000), cmp.Or(s.MaxChain, 5_000)
	return s
}

// An agreement is the settings of one run, and how they relate to the stored ones.
type agreement struct {
	settings
	resumed bool // the database held a crawl
	others  bool // other workers are live
	rejudge bool // a setting has changed that verdicts depend on
}

// agree reconciles the given settings with the stored ones. Given with starts,
// they stand as they are. Without, what they leave out is taken from the store.
func (s settings) agree(storedJSON string, others, refresh bool) (agreement, error) {
	a := agreement{settings: s, resumed: storedJSON != "", others: others}
	if !a.resumed {
		if len(s.Starts) == 0 {
			return a, errors.New("the database holds no crawl, so a start is needed")
		}
		a.settings = s.withDefaults()
		return a, nil
	}
	var stored settings
	if err := json.Unmarshal([]byte(storedJSON), &stored); err != nil {
		return a, fmt.Errorf("the stored settings are damaged: %w", err)
	}
	if len(s.Starts) == 0 {
		merged := stored.fields()
		maps.Copy(merged, s.fields())
		a.settings = settings{}
		if err := json.Unmarshal(encode(merged), &a.settings); err != nil {
			return a, err
		}
	} else if !sameStarts(s.Starts, stored.Starts) {
		return a, fmt.Errorf("%w: it was started from %s", ErrOtherCrawl, firstFew(stored.Starts))
	}
	a.settings = a.withDefaults()
	a.Starts, a.Credentials = stored.Starts, stored.Credentials

	var conflicts []string
	had, want := stored.fields(), a.fields()
	keys := slices.AppendSeq(slices.Collect(maps.Keys(had)), maps.Keys(want))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		allowed := latitudeOf(key)
		switch {
		case slices.Equal(had[key], want[key]), allowed == always:
		case others || allowed == never || allowed == onRefresh && !refresh:
			conflicts = append(conflicts, fmt.Sprintf("%s is %s there and %s here", key, shown(had[key]), shown(want[key])))
		case allowed != alone:
			a.rejudge = true
		}
	}
	if conflicts != nil && others {
		return a, fmt.Errorf("%w, which other workers are running: %s", ErrOtherCrawl, strings.Join(conflicts, "; "))
	} else if conflicts != nil {
		return a, fmt.Errorf("%w: %s", ErrOtherCrawl, strings.Join(conflicts, "; "))
	}
	return a, nil
}

func (s settings) fields() (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(encode(s), &fields) // an object that encode wrote
	return fields
}

func encode(v any) []byte {
	text, _ := json.Marshal(v) // plain data cannot fail
	return text
}

func shown(value json.RawMessage) string {
	return cmp.Or(strings.Trim(string(value), `"`), "not set")
}

func sameStarts(a, b []string) bool {
	set := func(starts []string) map[weburl.URL]bool {
		normal := map[weburl.URL]bool{}
		for _, s := range starts {
			u, _ := weburl.Parse(s)
			normal[scheme.Normalize(u)] = true
		}
		return normal
	}
	return maps.Equal(set(a), set(b))
}

func firstFew(names []string) string {
	const few = 3
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

func (s settings) plan() store.Plan {
	return store.Plan{
		Settings:   string(encode(s)),
		DepthFirst: s.Order == DepthFirst,
		MaxPages:   s.MaxPages,
		MaxDepth:   min(*cmp.Or(s.MaxDepth, new(store.Unlinked)), store.Unlinked),
	}
}
