package check

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wend/wend/internal/folder/generator"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// Options say what was checked, and what is not to count.
type Options struct {
	Generator string // as in crawl.Config
	// Directory is the file URL of the working directory, ending in "/".
	Directory string
	// Inputs are what the user named. A folder's URL ends in "/".
	Inputs []weburl.URL
	// Accept holds the status codes that count as working.
	Accept Codes
	// Ignore and Cache may be nil. Cache is given the new good verdicts.
	Ignore *Ignore
	Cache  *Cache
	// SkipFile is as in crawl.Config.
	SkipFile func(path string, dir bool) bool
	// ListUntried fills in the result's Untried.
	ListUntried bool

	eachExternal func(url string)
}

type judge struct {
	computed int // links that only a build can check
	held     map[heldRequest]bool
	*site
	Options
	problems map[problemKey]*finding
	pending  []pendingAnchor
	finder   *generator.Finder
	lines    map[*page]int // of the files whose lines are linked to
}

// A pendingAnchor is a link to an anchor that a page yet to be read may have.
type pendingAnchor struct {
	source store.ID
	anchor uint64
}

type problemKey struct {
	target *page
	kind   Kind
	detail string // the fragment, or the link that lacks its scheme
}

// A finding is a problem in the making.
type finding struct {
	Problem
	// lacks is the page that lacks the anchor, and fragment names that.
	lacks    *page
	fragment string
	// trails are the places that may link to it only because the crawl had visited it.
	trails             []Source
	inMainText, isTool bool
}

// Judge finds the problems in a crawl. To suggest the file that a link meant, it
// lists the folders in which local files are missing.
func Judge(ctx context.Context, db store.Reader, o Options) (*Result, error) {
	s, err := readSite(ctx, db, o.Accept)
	if err != nil {
		return nil, err
	}
	j := &judge{site: s, Options: o, problems: map[problemKey]*finding{}, finder: newFinder(o), lines: map[*page]int{}, held: map[heldRequest]bool{}}
	if err := everyContent(ctx, db, j.judgeTargets); err != nil {
		return nil, err
	}
	if err := eachContent(ctx, db, j.pagesToReread(), j.judgeAnchors); err != nil {
		return nil, err
	}
	r := &Result{Summary: j.summarize(), Problems: []Problem{}}
	r.Summary.Unread = j.unreadFiles(ctx)
	r.inputFailed = j.judgeInputs() || r.Summary.CutShort > 0
	if err := j.suggestAnchors(ctx, db); err != nil {
		return nil, err
	}
	if err := j.doubtRedirects(ctx, db); err != nil {
		return nil, err
	}
	for _, f := range j.problems {
		if f.Kind == kindUntried {
			r.Untried = append(r.Untried, j.finish(f))
		} else if f.Kind == KindInput || !o.Ignore.Matches(f.URL) {
			r.Problems = append(r.Problems, j.finish(f))
		}
	}
	for _, p := range s.pages {
		if o.eachExternal != nil && !p.local() {
			o.eachExternal(p.url)
		}
	}
	r.sort()
	r.count()
	s.suggestTargets(r.Problems)
	s.group(r.Problems)
	j.fillCache()
	return r, nil
}

// judgeTargets learns a page's anchors, and judges all of its links but for
// their fragments.
func (j *judge) judgeTargets(content *store.Content) error {
	source := j.byID[content.Source]
	if source == nil {
		return errDangling
	}
	for _, name := range content.Anchors {
		j.anchors[j.anchorKey(source, name)] = struct{}{}
	}
	if !source.isDocument() {
		return nil
	}
	isRead := j.isRead(source)
	if isRead {
		source.links = len(content.Links)
	}
	for i := range content.Links {
		l := &content.Links[i]
		target := j.byID[l.Target]
		if target == nil {
			return errDangling
		}
		if l.Kind == store.KindRedirect && source.next == nil && target != source {
			source.next = target
		}
		if !isRead {
			continue
		}
		if l.Rel == links.RelComputed {
			j.computed++
		}
		if j.ListUntried {
			j.noteUntried(source, target, l)
		}
		if isExempt(l) || j.judgeLoad(source, target, l) {
			continue
		}
		at, deadEnd := land(target, l.Fragment), j.deadEnd(target)
		switch {
		case lacksScheme(l) && (at.page.state != store.OK || !target.local()):
			j.add(j.missingScheme(target, l.Written), source, l)
			if at.page.failed() && at.page.state != store.Broken { // a warning must not hide it from --strict
				j.add(j.failure(target, at.page), source, l)
			}
		case deadEnd != nil:
			j.add(j.noteDeadEnd(target, deadEnd), source, l)
		case at.page.failed():
			j.add(j.failure(target, at.page), source, l)
		case at.page.traits&store.FallsBack != 0:
			same := Problem{URL: target.spelling, Verdict: Warning, Reason: "shows the page above it, as a made-up route does"}
			j.add(j.note(problemKey{target, KindTarget, ""}, same), source, l)
		case l.Written != "" && source.local() && slices.Contains(strings.Split(l.Written, "/"), ".."):
			outside := Problem{URL: target.spelling, Verdict: Warning, Reason: "the link leaves the repository, so it works only on this disk"}
			j.add(j.note(problemKey{target, KindTarget, ".."}, outside), source, l)
		case at.home != "":
			moved := j.note(problemKey{target, KindRedirect, ""}, Problem{
				URL: target.spelling, Verdict: Warning, Reason: "moved permanently", Code: target.code, Suggestion: at.home,
			})
			j.add(moved, source, l)
		}
		if at.fragment != "" && (at.page.traits&store.HasAnchors != 0 || source.markdown && at.page.local()) {
			if key := j.anchorKey(at.page, weburl.Unescape(strings.TrimPrefix(at.fragment, graph.IDParameter))); !j.hasKey(key) {
				j.pending = append(j.pending, pendingAnchor{source.id, key})
			}
		}
	}
	return nil
}

func (j *judge) noteUntried(source, target *page, l *store.Link) {
	if end := land(target, "").page; end.state == store.Pending || end.state == store.Skipped && end.cause != store.NothingToRetrieve {
		untried := Problem{URL: target.spelling, Verdict: Unverified, Reason: "not tried: " + cmp.Or(end.reason, "a limit was met")}
		j.add(j.note(problemKey{target, kindUntried, ""}, untried), source, l)
	}
}

// isExempt reports whether a link is not judged, even if another leads to the same URL.
func isExempt(l *store.Link) bool { return l.Rel == links.RelComputed || l.Rel == links.RelIgnored }

// pagesToReread returns the pages that may link to a missing anchor, once all
// anchors are known. Most pages do not, and so are read only once.
func (j *judge) pagesToReread() (ids []store.ID) {
	for _, d := range j.pending {
		if !j.hasKey(d.anchor) {
			ids = append(ids, d.source)
		}
	}
	return slices.Compact(ids)
}

func (j *judge) judgeAnchors(content *store.Content) {
	for i := range content.Links {
		l := &content.Links[i]
		target := j.byID[l.Target]
		at := land(target, l.Fragment)
		if isExempt(l) || j.deadEnd(target) != nil || at.page.class == store.LoginPage {
			continue // it is not the page that the link was meant for
		}
		if at.page.picture && l.Rel != "use" {
			continue // it is shown whatever the fragment is
		}
		if lacks := j.lacking(at.page, at.fragment); lacks != nil {
			j.add(j.missingAnchor(target, l.Fragment, at, lacks), j.byID[content.Source], l)
		} else if j.byID[content.Source].markdown && j.isPastEnd(at.page, at.fragment) {
			past := Problem{URL: graph.WithFragment(target.spelling, l.Fragment), Verdict: Broken, Reason: "no such line"}
			j.add(j.note(problemKey{target, KindAnchor, l.Fragment}, past), j.byID[content.Source], l)
		}
	}
}

// note returns the finding for a key, which is p if the key is new.
func (j *judge) note(key problemKey, p Problem) *finding {
	f := j.problems[key]
	if f == nil {
		key.detail, p.Kind, p.Sources = strings.Clone(key.detail), key.kind, []Source{}
		f = &finding{Problem: p}
		j.problems[key] = f
	}
	return f
}

// lacksScheme reports whether a relative link was meant as a host or a mail address.
// The crawl marks those that may be, "logo@2x.png" among them.
func lacksScheme(l *store.Link) bool {
	if l.Written == "" || l.Kind != store.KindAnchor {
		return false
	}
	host := l.Written[:strings.IndexAny(l.Written+"/", "/?#")]
	_, registered := publicsuffix.PublicSuffix("name" + strings.ToLower(path.Ext(host)))
	return registered || slices.Contains([]string{".example", ".test"}, path.Ext(host))
}

func (j *judge) missingScheme(target *page, written string) *finding {
	p := Problem{URL: target.spelling, Verdict: Warning, Reason: "a host name without its scheme", Suggestion: "https://" + written}
	if before, _, _ := strings.Cut(written, "/"); strings.Contains(before, "@") {
		p.Reason, p.Suggestion = `a mail address without "mailto:"`, "mailto:"+written
	}
	return j.note(problemKey{target, KindSlip, written}, p)
}

// failure notes that a target, which leads to end, does not work.
func (j *judge) failure(target, end *page) *finding {
	p := Problem{URL: target.spelling, Verdict: Unverified, Reason: end.reason, Code: end.code}
	if end.state == store.Broken {
		p.Verdict = Broken
		p.Missing = end == target && end.cause == store.Missing
		p.Gone, p.Silent = end.cause == store.Missing, end.cause == store.NoAnswer && !end.brokeOff
	}
	if end != target && !end.redirect {
		p.Reason += " after a redirect to " + end.spelling
	}
	return j.note(problemKey{target, KindTarget, ""}, p)
}

func (j *judge) missingAnchor(target *page, written string, at landing, lacks *page) *finding {
	written = anchorName(written)
	p := Problem{URL: graph.WithFragment(target.spelling, written), Verdict: Broken, Reason: "no such anchor"}
	switch {
	case at.forced:
		p.Verdict, p.Reason = Warning, "redirects to "+graph.WithFragment(lacks.spelling, at.fragment)+", which has no such anchor"
	case lacks != target && !lacks.local():
		p.Reason += " after a redirect to " + lacks.spelling
	}
	if p.Verdict == Broken && (!lacks.own || lacks.traits&(store.Shell|store.Incomplete) != 0) {
		p.Verdict, p.Reason = Warning, p.Reason+", unless a script adds it"
	}
	if p.Verdict == Broken && j.finds(lacks, strings.ToLower(weburl.Unescape(written))) && j.isOnCodeHost(lacks) {
		p.Verdict, p.Reason = Warning, "the anchor differs in letter case, which not every host forgives"
	}
	f := j.note(problemKey{target, KindAnchor, written}, p)
	if f.lacks == nil && !at.forced {
		f.lacks, f.fragment = lacks, strings.Clone(written)
	}
	return f
}
