package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/text/textenc"
)

// A Baseline is an earlier report, whose problems are not to fail a check.
type Baseline struct {
	earlier Result
}

// ParseBaseline reads a report in the json format, in any Unicode encoding.
func ParseBaseline(content []byte) (*Baseline, error) {
	var b Baseline
	content = textenc.Decode(content)
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, errors.New("it is empty; write one with wend check -o FILE.json")
	}
	if err := json.Unmarshal(content, &b.earlier); err != nil {
		return nil, fmt.Errorf("it is not a JSON report of wend check: %w", placeJSONError(content, err))
	}
	if b.earlier.Problems == nil {
		return nil, errors.New(`it is not a JSON report of wend check: it has no "problems"`)
	}
	return &b, nil
}

// placeJSONError adds the line, since people edit a baseline to drop what they have mended.
func placeJSONError(content []byte, err error) error {
	var offset int64
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = e.Offset
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = e.Offset, fmt.Errorf("unexpected %s for %q", e.Value, cmp.Or(e.Field, "the report"))
	}
	return fmt.Errorf("line %d: %w", len(splitLines(string(content[:max(offset-1, 0)]))), err)
}

// A knownLink leaves out line and column, which every edit changes.
type knownLink struct{ source, target string }

// Apply moves to r.Known each link that the baseline holds on the same page,
// with as bad a verdict.
func (b *Baseline) Apply(r *Result) {
	known := map[knownLink]Verdict{}
	for _, move := range b.moves(&r.Summary) {
		for _, p := range slices.Concat(b.earlier.Problems, b.earlier.Known) {
			for _, s := range p.Places() {
				link := knownLink{move(s.URL), move(p.URL)}
				if was, found := known[link]; p.Verdict.Rank() >= 0 && (!found || p.Verdict.Rank() < was.Rank()) {
					known[link] = p.Verdict
				}
			}
		}
	}
	problems := r.Problems
	r.Problems = []Problem{}
	for _, p := range problems {
		isKnown := func(s Source) bool {
			was, found := known[knownLink{s.URL, p.URL}]
			return found && was.Rank() <= p.Verdict.Rank()
		}
		fresh, old := p, p
		fresh.Sources = slices.DeleteFunc(slices.Clone(p.Sources), isKnown)
		old.Sources = slices.DeleteFunc(slices.Clone(p.Sources), func(s Source) bool { return !isKnown(s) })
		if slices.ContainsFunc(p.Places(), isKnown) {
			r.Known = append(r.Known, old)
		}
		if len(fresh.Sources) > 0 || !isKnown(p.Places()[0]) {
			r.Problems = append(r.Problems, fresh)
		}
	}
	r.count()
}

// Places returns a problem's sources. An input that nothing links to is its own.
func (p *Problem) Places() []Source {
	if len(p.Sources) == 0 {
		return []Source{{URL: p.URL}}
	}
	return p.Sources
}

// moves returns the ways in which the baseline's URLs may be spelled now: as they
// were, from another working directory, or with each input in another place.
func (b *Baseline) moves(now *Summary) []func(string) string {
	then := &b.earlier.Summary
	var inputs [][2]string
	if len(then.Inputs) == len(now.Inputs) {
		for i := range now.Inputs {
			inputs = append(inputs, [2]string{RootOf(then.Inputs[i]), RootOf(now.Inputs[i])})
		}
	}
	return []func(string) string{mover(nil), mover([][2]string{{then.Directory, now.Directory}}), mover(inputs)}
}

// RootOf returns the part of an input's URL that depends on where it is checked.
func RootOf(input string) string {
	if isLocal(input) {
		return input[:strings.LastIndexByte(input, '/')+1]
	}
	return graph.OriginOf(input)
}

// mover returns a function that replaces the first prefix that fits.
func mover(prefixes [][2]string) func(string) string {
	return func(url string) string {
		for _, p := range prefixes {
			if rest, found := strings.CutPrefix(url, p[0]); found && p[0] != "" {
				return p[1] + rest
			}
		}
		return url
	}
}
