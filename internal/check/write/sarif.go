package write

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/prose"
)

// GitHub refuses a run with more results, or a file of over 10 MB once compressed.
// Only the results' own text is counted, since the rest compresses to little.
const (
	maxSARIFResults = 25_000
	maxSARIFText    = 9_000_000
)

type object = map[string]any

func message(text string) object { return object{"text": text} }

func sarifRules() []object {
	rule := func(kind check.Kind, short, full, help string) object {
		return object{"id": kind, "shortDescription": message(short), "fullDescription": message(full), "help": message(help)}
	}
	return []object{
		rule(check.KindTarget, "A link's target does not work",
			"The file or URL that a link leads to is missing, gives an error, or could not be verified.",
			"Correct or remove the link. If it works for visitors, add it to .wendignore."),
		rule(check.KindAnchor, "A link's anchor is missing",
			"The link's target exists, but has no heading or element that the part after # names.",
			"Correct the part after #, or give the target that anchor."),
		rule(check.KindRedirect, "A link's target has moved permanently",
			"The link works, but only through a permanent redirect.",
			"Link to the new URL, which the message gives."),
		rule(check.KindSlip, "A link lacks its scheme",
			"The link looks like a host name or a mail address, but is read as a relative path.",
			"Put https:// or mailto: before it."),
		rule(check.KindInput, "An input yields no links",
			"A file or URL that was to be checked holds no links that wend can read.",
			"See that it is the right input, and in a format that wend reads."),
	}
}

// A sarifPlace is one place of a problem, and which of its places that is.
type sarifPlace struct {
	problem *check.Problem
	source  check.Source
	nth     int
}

// sarifPlaces returns every place. If they are too many, the worst problems come
// first, and each has one place before any has a second.
func sarifPlaces(r *check.Result) (places []sarifPlace) {
	for i := range r.Problems {
		for nth, s := range r.Problems[i].Places() {
			places = append(places, sarifPlace{&r.Problems[i], s, nth})
		}
	}
	if len(places) > maxSARIFResults {
		slices.SortStableFunc(places, func(a, b sarifPlace) int {
			return cmp.Or(min(a.nth, 1)-min(b.nth, 1), a.problem.Verdict.Rank()-b.problem.Verdict.Rank(), a.nth-b.nth)
		})
	}
	return places
}

// sarifText returns a place's URI and message. GitHub takes no location of another
// scheme than the checkout's, so a remote page is spelled as a relative path.
func (w Writer) sarifText(at sarifPlace) (uri, text string) {
	text = w.message(at.problem)
	path, inDir := w.fileInDir(at.source)
	if !inDir {
		_, path, _ = strings.Cut(at.source.URL, ":")
		path = strings.TrimLeft(strings.NewReplacer(":", "_", "?", "_", "%", "_").Replace(path), "/")
		if path == "" || strings.HasSuffix(path, "/") {
			path += "index"
		}
	}
	if !inDir && len(at.problem.Sources) > 0 || at.source.Place != "" {
		text += " (at " + w.Place(at.source) + ")"
	}
	return (&url.URL{Path: path}).String(), text
}

// sarif writes SARIF 2.1.0, with a result for each place that GitHub has room for.
func (w Writer) sarif(out *bufio.Writer, r *check.Result) error {
	places, results, size := sarifPlaces(r), []object{}, 0
	for _, at := range places {
		uri, text := w.sarifText(at)
		size += len(uri) + len(text)
		if len(results) == maxSARIFResults || size > maxSARIFText {
			break
		}
		region := object{"startLine": max(at.source.Line, 1), "startColumn": max(at.source.Column, 1)}
		result := object{
			"ruleId": at.problem.Kind, "level": w.level(at.problem), "message": message(text),
			"locations": []object{{"physicalLocation": object{"artifactLocation": object{"uri": uri}, "region": region}}},
		}
		if edit := at.source.Edit; edit != nil {
			deleted := object{"startLine": at.source.Line, "startColumn": edit.Column, "endColumn": edit.EndColumn}
			result["fixes"] = []object{{"description": message("Link to " + at.source.Replacement), "artifactChanges": []object{{
				"artifactLocation": object{"uri": uri}, "replacements": []object{{"deletedRegion": deleted, "insertedContent": message(edit.Text)}},
			}}}}
		}
		results = append(results, result)
	}
	run := object{
		"tool":       object{"driver": object{"name": "wend", "informationUri": "https://github.com/wend/wend", "rules": sarifRules()}},
		"columnKind": "unicodeCodePoints",
		"results":    results,
	}
	if left := len(places) - len(results); left > 0 {
		note := message(fmt.Sprintf("Left out %s, to stay within GitHub's limits.", prose.Count(left, "place")))
		run["invocations"] = []object{{"executionSuccessful": true, "toolExecutionNotifications": []object{{"level": "warning", "message": note}}}}
	}
	return writeJSON(out, object{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": []object{run}})
}
