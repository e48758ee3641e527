package fix

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/git"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// WaybackAPI is the Internet Archive's Availability API.
const WaybackAPI = "https://archive.org/wayback/available"

const (
	waybackTries   = 3
	waybackTimeout = time.Minute
	// maxWaybackWait is the longest Retry-After that is waited for.
	maxWaybackWait = 2 * time.Minute
)

var privateName = patterns.Lazy(`\.(?:local|localhost|internal|intranet|lan|corp|home\.arpa)$`)

// A Wayback asks the Internet Archive for copies, one request at a time.
type Wayback struct {
	Client *fetch.Client
	API    weburl.URL
	// Pause is the least time between requests. It doubles after each refusal.
	Pause time.Duration

	next    time.Time
	answers map[[2]string]string
	gaveUp  error // after which nothing more is asked
}

// askWayback proposes the copy that is nearest to when a link was written.
func (p *Planner) askWayback(problem *check.Problem, at *place) proposal {
	u, _ := weburl.Parse(problem.URL) // it is a web URL
	var when time.Time
	if at != nil {
		u, _ = at.Resolve(at.link)
		if repo, found := git.Find(at.path); found && at.link.End > 0 {
			when = repo.FirstWritten(p.ctx, at.realPath, string(at.content[at.link.Start:at.link.End]))
		}
	}
	in, isLiteral := guard.LiteralRange(u.Hostname())
	isPrivate := isLiteral && in != guard.Public || !isLiteral && (!strings.Contains(u.Hostname(), ".") || privateName().MatchString(u.Hostname()))
	if !graph.IsWeb(u) || isPrivate || u.Username() != "" || permanentAddress().MatchString(u.String()) {
		return proposal{}
	}
	copied, err := p.Wayback.Nearest(p.ctx, u.WithoutFragment(), when)
	switch {
	case err != nil:
		return proposal{why: problem.Reason + "; the Internet Archive could not be asked: " + err.Error()}
	case copied == "":
		return proposal{why: problem.Reason + "; the Internet Archive has no copy"}
	case u.HasFragment():
		copied += "#" + u.Fragment()
	}
	if problem.Silent {
		return proposal{copied, "its server may answer again (" + problem.Reason + ")", false}
	}
	return proposal{copied, "the Internet Archive has a copy", true}
}

// Nearest returns the URL of a working copy, or "". For the zero time it is the newest.
func (w *Wayback) Nearest(ctx context.Context, u weburl.URL, when time.Time) (string, error) {
	query := url.Values{"url": {u.String()}}
	if !when.IsZero() {
		query.Set("timestamp", when.Format("20060102"))
	}
	key := [2]string{u.String(), query.Get("timestamp")}
	if answer, asked := w.answers[key]; asked || w.gaveUp != nil {
		return answer, w.gaveUp
	}
	request, _ := w.API.Resolve("?" + query.Encode()) // a query is a valid reference
	for tries := 1; ; tries++ {
		answer, wait, err := w.ask(ctx, request)
		if err == nil {
			if w.answers == nil {
				w.answers = map[[2]string]string{}
			}
			w.answers[key] = answer
			return answer, nil
		}
		w.Pause *= 2
		w.next = time.Now().Add(max(wait, w.Pause))
		if tries == waybackTries || wait > maxWaybackWait || ctx.Err() != nil {
			w.gaveUp = err
			return "", err
		}
	}
}

func (w *Wayback) ask(ctx context.Context, request weburl.URL) (copied string, retryAfter time.Duration, err error) {
	select {
	case <-time.After(time.Until(w.next)):
	case <-ctx.Done():
		return "", 0, ctx.Err()
	}
	defer func() { w.next = time.Now().Add(w.Pause) }()
	ctx, cancel := context.WithTimeout(ctx, waybackTimeout)
	defer cancel()
	resp, err := w.Client.Get(ctx, request)
	if err != nil {
		return "", 0, errors.New(policy.ErrorReason(err))
	}
	defer resp.Body.Close()
	if resp.Status != fetch.OK {
		return "", resp.RetryAfter, errors.New(policy.ResponseReason(resp))
	}
	var reply struct {
		Snapshots struct {
			Closest struct {
				Available   bool
				URL, Status string
			}
		} `json:"archived_snapshots"`
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&reply); err != nil {
		return "", 0, fmt.Errorf("its answer cannot be read: %w", err)
	}
	closest := reply.Snapshots.Closest
	u, err := weburl.Parse(closest.URL)
	if !closest.Available || closest.Status != "200" || err != nil || !graph.IsWeb(u) {
		return "", 0, nil
	}
	// The API spells its own site with http.
	if rest, found := strings.CutPrefix(u.String(), "http://web.archive.org/"); found {
		return "https://web.archive.org/" + rest, 0, nil
	}
	return u.String(), 0, nil
}
