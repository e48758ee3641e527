package links

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/weburl"
)

const caseOrigin = "http://127.0.0.1:8000"

type caseBody struct {
	Body  string
	Bytes []byte `json:"body_base64"`
}

func (b caseBody) text() string {
	return strings.ReplaceAll(b.Body, "{origin}", caseOrigin) + string(b.Bytes)
}

// A checkerCase is a file or a small site on which other checkers have gone wrong.
type checkerCase struct {
	caseBody
	Name, File, Start string
	Links             []string
	Routes            map[string]struct {
		caseBody
		Headers map[string]string
	}
	Must    []string `json:"must_request"`
	MustNot []string `json:"must_not_request"`
}

func TestCases(t *testing.T) {
	content, err := os.ReadFile(testenv.Shared(t, "cases/cases.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []checkerCase
	if err := json.Unmarshal(content, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		switch {
		case c.File != "":
			got := resolved(t, mustParse(t, c.text(), Detect(c.File, []byte(c.text()))))
			slices.Sort(got)
			wantStrings(t, c.Name, got, slices.Sorted(slices.Values(c.Links))...)
		case c.isOnlyPages():
			linked := c.walk(t)
			for _, target := range slices.Concat(c.Must, c.MustNot) {
				if linked[target] != slices.Contains(c.Must, target) {
					t.Errorf("%s: %s linked = %v", c.Name, target, linked[target])
				}
			}
		}
	}
}

// isOnlyPages reports a site whose requests follow from its links alone.
func (c checkerCase) isOnlyPages() bool {
	for target, route := range c.Routes {
		if target == "/robots.txt" || route.Headers["Location"] != "" || route.Headers["Content-Encoding"] != "" {
			return false
		}
	}
	return true
}

func (c checkerCase) walk(t *testing.T) (linked map[string]bool) {
	linked = map[string]bool{c.Start: true}
	for queue := []string{c.Start}; len(queue) > 0; queue = queue[1:] {
		route := c.Routes[queue[0]]
		if !Supported(route.Headers["Content-Type"]) || format.Is(route.Headers["Content-Type"], format.Document) {
			continue
		}
		d, err := Parse([]byte(route.text()), weburl.MustParse(caseOrigin+queue[0]), route.Headers["Content-Type"])
		if err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
		for _, l := range d.Links {
			if u, err := d.Base.Resolve(l.Ref); err == nil && !l.NoFetch && u.Origin() == caseOrigin && !linked[u.RequestTarget()] {
				linked[u.RequestTarget()], queue = true, append(queue, u.RequestTarget())
			}
		}
	}
	return linked
}
