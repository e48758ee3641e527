package check

import (
	"strings"
	"testing"
)

const sampleBaseline = `{
"summary": {"directory": "file:///old/", "inputs": ["http://localhost:1000/"]},
"problems": [
{"url": "http://localhost:1000/gone", "verdict": "broken", "sources": [{"url": "http://localhost:1000/", "line": 1, "text": "café"}]},
{"url": "https://a.test/busy", "verdict": "unverified", "sources": [{"url": "file:///old/a.md"}]},
{"url": "file:///old/empty.md", "verdict": "unverified", "sources": []}
]
}
`

func linkProblem(url string, verdict Verdict, sources ...string) Problem {
	p := Problem{URL: url, Verdict: verdict, Kind: KindTarget}
	for _, source := range sources {
		p.Sources = append(p.Sources, Source{URL: source, Line: 7, Column: 1})
	}
	return p
}

func placesOf(problems []Problem) (n int) {
	for _, p := range problems {
		n += len(p.Places())
	}
	return n
}

func TestSavedBaseline(t *testing.T) {
	const site = "http://localhost:2000/"
	eachSaved(t, sampleBaseline, func(t *testing.T, content []byte) {
		b, err := ParseBaseline(content)
		if err != nil {
			t.Fatal(err)
		}
		for name, c := range map[string]struct {
			problem      Problem
			fresh, known int
		}{
			"on another port and line": {linkProblem(site+"gone", Broken, site), 0, 1},
			"on a new page too":        {linkProblem(site+"gone", Broken, site, site+"new"), 1, 1},
			"milder":                   {linkProblem(site+"gone", Warning, site), 0, 1},
			"another target":           {linkProblem(site+"gone#x", Broken, site), 1, 0},
			"in another checkout":      {linkProblem("https://a.test/busy", Unverified, "file:///new/a.md"), 0, 1},
			"worse":                    {linkProblem("https://a.test/busy", Broken, "file:///new/a.md"), 1, 0},
			"a known input":            {linkProblem("file:///new/empty.md", Unverified), 0, 1},
			"a new input":              {linkProblem("file:///new/other.md", Unverified), 1, 0},
		} {
			r := Result{Summary: Summary{Directory: "file:///new/", Inputs: []string{site}}, Problems: []Problem{c.problem}}
			b.Apply(&r)
			if placesOf(r.Problems) != c.fresh || placesOf(r.Known) != c.known || r.Failed(true) != (c.fresh > 0) {
				t.Errorf("%s: got %+v", name, r)
			}
		}
	})
}

func TestBaselineErrorsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                              "it is empty",
		"Broken\n  a.md":                   "line 1: invalid character 'B'",
		"{\r\n\"problems\": [{},\r\n]\n}":  "line 3: invalid character ']'",
		"{\"problems\": [\n{\"url\": 1}]}": `line 2: unexpected number for "problems.url"`,
		"{\n\"problems\": [":               "line 2: unexpected end",
		"[]":                               `unexpected array for "the report"`,
		`{"runs": []}`:                     `it has no "problems"`,
	} {
		if _, err := ParseBaseline([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func FuzzBaseline(f *testing.F) {
	f.Add([]byte(sampleBaseline))
	f.Add([]byte(`{"summary":{"inputs":["file:"]},"problems":[{"verdict":"?"}]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		b, err := ParseBaseline(content)
		if err != nil {
			return
		}
		r := Result{Summary: Summary{Inputs: []string{"x://y/"}}, Problems: []Problem{linkProblem("x://y/gone", Broken, "x://y/", "x://y/b")}}
		b.Apply(&r)
		if placesOf(r.Problems)+placesOf(r.Known) != 2 {
			t.Errorf("a place is lost or doubled: %+v", r)
		}
	})
}
