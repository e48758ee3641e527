package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/policy/robots"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

const (
	robotsPath = "/robots.txt"
	// RFC 9309, sections 2.3.1.2 and 2.4.
	maxRobotsRedirects = 5
	robotsLifetime     = 24 * time.Hour
)

// RobotsURL returns where the robots.txt for a URL is, if its protocol has one.
func RobotsURL(u weburl.URL) (weburl.URL, bool) {
	path := robotsPath
	switch u.Scheme() {
	case "http", "https", "gemini":
	case "gopher", "gophers":
		path = "/0robots.txt"
	default:
		return weburl.URL{}, false
	}
	file, _ := weburl.Parse(u.Scheme() + "://" + u.Host() + path) // Send reports a zero URL
	return file, true
}

// A RobotsFile is what came of asking for a robots.txt.
type RobotsFile struct {
	Rules   *robots.Rules  // never nil
	Failure *store.Verdict // for every URL of the origin, if the file could not be had
	Expires time.Time
}

// Verdict returns why the file keeps a URL from being fetched, or the zero verdict.
func (f *RobotsFile) Verdict(u weburl.URL) store.Verdict {
	switch {
	case f.Failure != nil:
		return *f.Failure
	case !policy.RobotsAllow(f.Rules, u):
		return store.Verdict{State: store.Blocked, Cause: store.RobotsDisallowed, Reason: "disallowed by robots.txt"}
	case f.Rules.Delay > MaxWait:
		return store.Verdict{State: store.Unverified, Cause: store.RobotsTooSlow, Reason: fmt.Sprintf("robots.txt asks for a Crawl-delay over %v", MaxWait)}
	}
	return store.Verdict{}
}

// NextRobotsURL returns where the job is to ask for the robots.txt that is at first.
func (j *Job) NextRobotsURL(first weburl.URL) weburl.URL {
	if len(j.robotsHops) == 0 {
		return first
	}
	return j.robotsHops[len(j.robotsHops)-1]
}

// readRobots makes one request. A redirect is followed by the job's next visit,
// which waits for its turn.
func (w *visitor) readRobots(ctx context.Context, v *Visit) error {
	hops := v.Job.robotsHops
	resp, err := w.send(ctx, v, fetch.Request{URL: v.Instead})
	if isNotArchived(err) {
		v.setRobots(RobotsFile{})
		return nil
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	defer w.archiveBeside(ctx, w.recording, robots.MaxSize)
	if resp.Status == fetch.Redirect && len(hops) < maxRobotsRedirects &&
		policy.SameProtocol(resp.Location, v.URL) && !guard.ForeignPort(resp.URL, resp.Location) && w.rules.MayRequest(resp.Location) {
		v.Job.robotsHops = append(hops, resp.Location)
		return nil
	}
	// A host that limits the rate of this file may yet have rules in it.
	switch unavailable := resp.Status == fetch.Busy || resp.Status == fetch.Failed && graph.IsWeb(v.URL); {
	case unavailable && w.retry(v):
	case unavailable:
		v.setRobots(robotsUnavailable(policy.ResponseReason(resp)))
	case resp.Status == fetch.OK:
		if err := w.body.fill(ctx, w.budget, resp.Body, resp.Size, robots.MaxSize+1); err != nil {
			return err
		}
		v.setRobots(RobotsFile{Rules: w.parseRobots(w.body.bytes)})
	default:
		v.setRobots(RobotsFile{})
	}
	return nil
}

func (p *Pool) parseRobots(content []byte) *robots.Rules {
	rules := robots.Parse(content, robots.Token(cmp.Or(p.rules.UserAgent, "wend")))
	if p.rules.ReadsArchive() {
		rules.Delay = 0
	}
	return rules
}

func robotsUnavailable(reason string) RobotsFile {
	return RobotsFile{Failure: &store.Verdict{State: store.Unverified, Cause: store.RobotsUnavailable, Reason: "robots.txt: " + reason}}
}

// robotsFailure says what it means that a robots.txt gave no whole answer. Only a
// server that cannot be connected to would fail a visitor as well.
func (w *visitor) robotsFailure(ctx context.Context, v *Visit, err error) RobotsFile {
	verdict := errorVerdict(err)
	switch {
	case verdict.Cause == store.OwnTrouble, v.Answered.IsZero() && len(v.Job.robotsHops) == 0 && !w.wasConnected(ctx, v.Instead, err):
		return RobotsFile{Failure: &verdict}
	case graph.IsWeb(v.URL), errors.Is(err, fetch.ErrTimeout):
		return robotsUnavailable(policy.ErrorReason(err))
	}
	return RobotsFile{} // small servers hang up on what they do not have
}

// setRobots ends a visit for robots.txt. The page's own tries are yet to come.
func (v *Visit) setRobots(file RobotsFile) {
	file.Rules = cmp.Or(file.Rules, new(robots.Rules))
	file.Expires = time.Now().Add(robotsLifetime)
	v.Robots = &file
	v.Job.Tries, v.Job.robotsHops = 0, nil
}

// seekSitemap makes a start of a guessed sitemap if it exists. A guess that is
// wrong leaves no row.
func (w *visitor) seekSitemap(ctx context.Context, v *Visit) {
	resp, err := w.send(ctx, v, fetch.Request{URL: v.Instead})
	if err != nil {
		v.Unasked = v.repeat(err)
		return
	}
	resp.Body.Close()
	moved := resp.Status == fetch.Redirect && strings.Contains(resp.Location.Path(), "sitemap")
	if moved || resp.Status == fetch.OK && resp.MediaType != format.HTML {
		v.Seeds = append(v.Seeds, policy.Seed(v.Instead, store.Start|store.Sitemap))
	}
}
