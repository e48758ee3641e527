package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
)

func printSummary(w io.Writer, database string, s *crawl.Stats, refreshed bool) {
	name := safetext.Line(engine.Display(database))
	if s.Resumed && !refreshed && s.Fetched == 0 && s.Stop == crawl.Finished && s.Kept == 0 {
		fmt.Fprintf(w, "The crawl in %s is already finished. Add --refresh to revisit it.\n", name)
	} else {
		fmt.Fprintf(w, "Fetched %s in %s, into %s.\n", prose.Count(s.Fetched, "URL"), roughly(s.Elapsed), name)
	}
	var counts []string
	for _, state := range []crawl.State{crawl.OK, crawl.Redirect, crawl.Broken, crawl.Unverified, crawl.Blocked, crawl.Skipped, crawl.Pending} {
		if n := s.Pages[state]; n > 0 || state == crawl.OK {
			counts = append(counts, prose.Number(n)+" "+string(state))
		}
	}
	fmt.Fprintf(w, "  pages  %s\n  links  %s\n", strings.Join(counts, ", "), prose.Number(s.Links))
	if files := s.WARCFiles; len(files) == 1 {
		fmt.Fprintf(w, "  saved  in %s\n", safetext.Line(filepath.Base(files[0])))
	} else if len(files) > 1 {
		fmt.Fprintf(w, "  saved  in %d files, %s to %s\n", len(files), safetext.Line(filepath.Base(files[0])), safetext.Line(filepath.Base(files[len(files)-1])))
	}
	if s.Rendered > 0 {
		fmt.Fprintf(w, "  shown  %s in a browser\n", prose.Count(s.Rendered, "page"))
	}
	if len(s.HeldBack) > 0 {
		fmt.Fprintf(w, "  held   back from scripts, %s\n", safetext.Line(prose.Tally(s.HeldBack)))
	}
	printWithheld(w, s.Withheld, s.CutOff)
	if s.Kept > 0 {
		fmt.Fprintf(w, "  kept   %s that could not be read again, with the links stored before\n", prose.Count(s.Kept, "page"))
	}
	printPatterns(w, "pruned", s.Pruned, "hold no pages; --no-prune fetches them")
	printPatterns(w, "action", s.Actions, "would log out or change something; --allow-actions follows them")
	switch s.Stop {
	case crawl.AtMaxPages, crawl.AtMaxDepth:
		fmt.Fprintf(w, "Stopped at the --%s limit. Run again with a higher one to go on.\n", s.Stop)
	case crawl.AtMaxTime:
		fmt.Fprintln(w, "Stopped at the --max-time limit. Run the same command to go on.")
	case crawl.Interrupted:
		fmt.Fprintln(w, "Interrupted. Run the same command to resume.")
	}
}

// printWithheld lists all that a limit cut off, and the commonest other reasons.
func printWithheld(w io.Writer, withheld, cutOff map[string]int) {
	reasons := slices.SortedFunc(maps.Keys(withheld), func(a, b string) int {
		return cmp.Or(withheld[b]-withheld[a], strings.Compare(a, b))
	})
	others := 0
	for _, reason := range reasons {
		label := "cut"
		if cutOff[reason] == 0 {
			label = "left"
			others++
			if others > 4 {
				continue
			}
		}
		fmt.Fprintf(w, "  %-6s %s: %s\n", label, prose.Count(withheld[reason], "URL"), safetext.Line(reason))
	}
}

// printPatterns lists the kinds of URL that were left alone. Past the first
// screenful, the reasons in the database name them.
func printPatterns(w io.Writer, label string, patterns []crawl.Pattern, why string) {
	const most = 40
	total, rest := 0, 0
	for _, p := range patterns {
		total += p.Count
	}
	if total > 0 {
		fmt.Fprintf(w, "  %-6s %s of kinds that %s\n", label, prose.Count(total, "URL"), why)
	}
	for i, p := range patterns {
		if i < most {
			fmt.Fprintf(w, "    %6s  %s  as in %s\n", prose.Number(p.Count), safetext.Line(p.Pattern), safetext.Line(p.Example))
		} else {
			rest += p.Count
		}
	}
	if rest > 0 {
		fmt.Fprintf(w, "    %6s  of %s, which the reasons in the pages view name\n", prose.Number(rest), prose.Count(len(patterns)-most, "more pattern"))
	}
}

func roughly(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// shellWord spells a name for a command that the user is to type.
func shellWord(name string) string {
	name = safetext.Line(name)
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != filepath.Separator && !strings.ContainsRune("._-+,:@%=/", r)
	}
	if strings.ContainsFunc(name, isSpecial) {
		return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return name
}

func printNextSteps(w io.Writer, database string, s *crawl.Stats) {
	name := shellWord(engine.Display(database))
	topic := ""
	if s.Pages[crawl.Broken] > 0 {
		topic = " broken"
	}
	fmt.Fprintf(w, "Try next:\n  wend report %s%s\n  wend map %s\n", name, topic, name)
	if s.WARCFiles != nil {
		fmt.Fprintf(w, "  wend export %s --format mirror -o copy\n", name)
	}
}

// unreached answers no if the crawl could not begin, or could not end.
func unreached(s *crawl.Stats) error {
	if s.Stop == crawl.LoginLost {
		return answerNo(fmt.Errorf("the login on %s was lost, which leaves %s pending; log in again, and run the same command with the new cookies to resume",
			strings.Join(s.LoggedOut, " and "), prose.Count(s.Pages[crawl.Pending], "URL")))
	}
	if s.Stop == crawl.Unreachable {
		hosts := "the network"
		if len(s.Down) > 0 && len(s.Down) <= 3 {
			hosts = strings.Join(s.Down, " and ")
		}
		return answerNo(fmt.Errorf("%s stopped answering, which leaves %s pending; run the same command to resume",
			hosts, prose.Count(s.Pages[crawl.Pending], "URL")))
	}
	var failures []error
	for _, p := range s.Starts {
		// A start that a limit cut short was reached.
		if p.State == crawl.OK || p.State == crawl.Pending || p.MediaType != "" && p.State == crawl.Unverified {
			return nil
		}
		hint := ""
		if slices.Contains(s.HeldByRobots, p.URL) {
			hint = " (--ignore-robots overrides this)"
		}
		failures = append(failures, fmt.Errorf("cannot crawl %s: %s%s", p.URL, p.Reason, hint))
	}
	if failures == nil {
		return nil
	}
	return answerNo(errors.Join(failures[:min(len(failures), 10)]...))
}
