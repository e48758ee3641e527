package write

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/check"
)

// level is a problem's severity, in the word that both SARIF and GitHub use.
func (w Writer) level(p *check.Problem) string {
	if w.fails(p) {
		return "error"
	}
	return "warning"
}

// fileInDir returns the path of a local source below w.Dir, with slashes.
func (w Writer) fileInDir(s check.Source) (name string, ok bool) {
	path, local := check.LocalPath(s.URL)
	name, err := filepath.Rel(w.Dir, path)
	return filepath.ToSlash(name), local && err == nil && filepath.IsLocal(name)
}

// github writes workflow commands, which GitHub Actions shows as annotations.
func (w Writer) github(out *bufio.Writer, r *check.Result) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	titles := map[check.Verdict]string{check.Broken: "Broken link", check.Unverified: "Unverified link", check.Warning: "Doubtful link"}
	for _, p := range r.Problems {
		for _, s := range p.Places() {
			at, message := "", w.message(&p)
			if file, ok := w.fileInDir(s); ok {
				at = "file=" + property.Replace(file) + ","
				if s.Line > 0 {
					at += fmt.Sprintf("line=%d,col=%d,", s.Line, s.Column)
				}
				if s.Place != "" {
					message += " (at " + w.Place(s) + ")"
				}
			} else if len(p.Sources) > 0 {
				message += " (at " + w.Place(s) + ")"
			}
			fmt.Fprintf(out, "::%s %stitle=%s::%s\n", w.level(&p), at, titles[p.Verdict], data.Replace(message))
		}
	}
	fmt.Fprintln(out, Sentence(&r.Summary))
	return nil
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Places  string `xml:",chardata"`
}

// junit writes a test case for each problem, and one for the check as a whole,
// since some readers take a report without cases for a failure.
func (w Writer) junit(out *bufio.Writer, r *check.Result) error {
	suite := junitSuite{Name: "wend check", Cases: []junitCase{{Class: "wend", Name: "summary", Output: Sentence(&r.Summary)}}}
	for _, p := range r.Problems {
		var places []string
		for _, s := range p.Sources {
			places = append(places, w.Place(s))
		}
		outcome := &junitOutcome{w.message(&p), strings.Join(places, "\n")}
		c := junitCase{Class: "wend." + string(p.Kind), Name: w.Name(p.URL)}
		switch {
		case w.fails(&p):
			c.Failure = outcome
			suite.Failures++
		case p.Verdict == check.Unverified:
			c.Skipped = outcome
			suite.Skipped++
		default:
			c.Output = join("\n", outcome.Message, outcome.Places)
		}
		suite.Cases = append(suite.Cases, c)
	}
	if r.Failed(w.Strict) && suite.Failures == 0 { // no one link is to blame
		suite.Cases[0].Failure, suite.Failures = &junitOutcome{Message: Sentence(&r.Summary)}, 1
	}
	suite.Tests = len(suite.Cases)
	fmt.Fprint(out, xml.Header)
	e := xml.NewEncoder(out)
	e.Indent("", "  ")
	err := e.Encode(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite})
	fmt.Fprintln(out)
	return err
}
