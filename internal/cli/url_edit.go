package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/wend/wend/internal/cli/urllist"
	"github.com/wend/wend/internal/explain/urlpart"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A urlEditor takes an entry of a list through the steps that the flags ask for.
type urlEditor struct {
	flags *urlFlags
	base  weburl.URL
	edit  urlpart.Edit
	drop  *regexp.Regexp // nil drops nothing
}

// A urlResult is an entry with its URL, or with its Fault set.
type urlResult struct {
	urllist.Entry
	url      weburl.URL
	warnings []scheme.Warning
}

func newURLEditor(f *urlFlags) (_ *urlEditor, err error) {
	e := &urlEditor{flags: f}
	if f.base != "" {
		if e.base, err = weburl.Parse(urllist.Argument(f.base).Ref); err != nil {
			return nil, fmt.Errorf("--base: %w", err)
		}
	}
	for _, assignment := range f.set {
		if err := e.edit.Set(assignment); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	for _, param := range f.addParams {
		if !strings.Contains(param, "=") {
			return nil, fmt.Errorf("--add-param: %q is not NAME=VALUE", param)
		}
	}
	var patterns []string
	for _, name := range f.dropParams {
		patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*"))
	}
	if patterns != nil {
		if e.drop, err = regexp.Compile(`(?s)^(?:` + strings.Join(patterns, "|") + `)$`); err != nil {
			return nil, fmt.Errorf("--drop-param: %w", err)
		}
	}
	return e, nil
}

func (e *urlEditor) process(entry urllist.Entry) urlResult {
	r := urlResult{Entry: entry}
	if r.Fault != nil {
		return r
	}
	u, err := e.base.Resolve(entry.Ref)
	if invalid, ok := errors.AsType[*weburl.Error](err); ok {
		r.Fault = &urllist.Fault{Code: invalid.Code, Message: invalid.Message()}
		return r
	}
	if e.wantsWarnings() {
		r.warnings = scheme.CheckSpelling(e.base, entry.Ref)
	}
	if entry.Legacy {
		r.warnings = append(r.warnings, scheme.Warning{Code: "not-utf-8", Message: "the line is not UTF-8, and was read as Windows-1252"})
	}
	u, err = e.edit.Apply(u)
	return e.finish(r, u, err)
}

func (e *urlEditor) build() urlResult {
	u, err := e.edit.Build()
	return e.finish(urlResult{Entry: urllist.Entry{Input: u.String()}}, u, err)
}

func (e *urlEditor) wantsWarnings() bool { return !e.flags.quiet || e.flags.strict || e.flags.json }

// finish takes the steps that follow --set, whose outcome it is given.
func (e *urlEditor) finish(r urlResult, u weburl.URL, setErr error) urlResult {
	if setErr != nil {
		r.Fault = &urllist.Fault{Code: "cannot-set", Message: setErr.Error()}
		return r
	}
	if e.drop != nil {
		u = u.WithoutParams(func(name, _ string) bool { return e.drop.MatchString(name) })
	}
	for _, param := range e.flags.addParams {
		name, value, _ := strings.Cut(param, "=")
		u = u.WithParam(name, value)
	}
	if e.flags.sortParams {
		u = u.WithSortedParams()
	}
	// Before Normalize, which would hide an obsolete form.
	if e.wantsWarnings() {
		r.warnings = append(r.warnings, scheme.Check(u)...)
	}
	r.url = u
	if e.flags.normalize {
		r.url = scheme.Normalize(u)
	}
	if e.flags.strict && len(r.warnings) > 0 {
		r.Fault = (*urllist.Fault)(&r.warnings[0])
	}
	return r
}
