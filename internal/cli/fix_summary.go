package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/check/write"
	"github.com/wend/wend/internal/fix"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

// printRepairs says what was mended, by cause, and lists what was left. It reports
// whether a link that fails a check is among that.
func printRepairs(w io.Writer, names write.Writer, repairs []*fix.Repair, files []fix.File, written bool) (failsStill bool) {
	made, causes := map[*fix.Repair]bool{}, map[string]int{}
	for _, file := range files {
		for _, r := range file.Repairs {
			made[r] = true
			causes[r.Why]++
		}
	}
	left := slices.DeleteFunc(slices.Clone(repairs), func(r *fix.Repair) bool { return made[r] })
	if len(left) > 0 {
		fmt.Fprintln(w, "Left")
	}
	offered := 0
	for _, r := range left {
		advice := r.Why
		switch {
		case r.New == "":
		case r.Obstacle != "":
			advice = fmt.Sprintf("change it to %s (%s); %s", names.Name(r.New), r.Why, r.Obstacle)
		case r.Sure:
			advice = "declined"
		default:
			advice = fmt.Sprintf("perhaps %s, but %s", r.New, r.Why)
			offered++
		}
		fmt.Fprintf(w, "  %s  %s  %s\n", names.Place(*r.Source), names.Name(weburl.Redact(r.Old)), safetext.Line(advice))
		failsStill = failsStill || r.Problem.Verdict == check.Broken || names.Strict && r.Problem.Verdict == check.Unverified
	}
	verb := "Would mend"
	if written {
		verb = "Mended"
	}
	if len(made) > 0 {
		fmt.Fprintln(w, verb)
	}
	for _, why := range slices.Sorted(maps.Keys(causes)) {
		fmt.Fprintf(w, "  %s: %s\n", prose.Count(causes[why], "link"), safetext.Line(why))
	}
	fmt.Fprintf(w, "%s %s in %s, and left %s.", verb, prose.Count(len(made), "link"), prose.Count(len(files), "file"), prose.Number(len(left)))
	if len(made) > 0 && !written {
		fmt.Fprint(w, " --write makes the edits.")
	}
	if offered > 0 {
		fmt.Fprintf(w, " --interactive offers %s.", prose.Count(offered, "uncertain repair"))
	}
	fmt.Fprintln(w)
	return failsStill
}
