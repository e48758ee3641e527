package visit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/policy/robots"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// A gateway is the browser's one way out, for one visit. It sends each request
// through the crawl's client, under the crawl's rules. It is safe for concurrent use.
type gateway struct {
	*Pool
	page    weburl.URL
	isStart bool
	place   place
	turns   Turns
	robots  *RobotsFile // of the page's own origin
	waiting stopwatch   // for turns
}

func (w *visitor) newGateway(v *Visit) *gateway {
	g := &gateway{Pool: w.Pool, page: v.URL, isStart: v.Job.Role&(store.Start|store.Moved) != 0, turns: v.Turns, robots: v.RobotsTxt}
	if graph.IsLocal(v.URL) {
		g.place.root = w.rules.Local.Root(v.URL)
	}
	return g
}

// A loaded is what came of a request. The response is nil if there was none.
type loaded struct {
	response *rendering.Response
	troubled bool
	outcome  rendering.Outcome
	reason   string
}

func held(reason string) loaded {
	return loaded{troubled: true, outcome: rendering.Held, reason: reason}
}

func (g *gateway) load(ctx context.Context, r rendering.Request) (*rendering.Response, *rendering.Trouble) {
	l := g.decide(ctx, r)
	if !l.troubled {
		return l.response, nil
	}
	return l.response, &rendering.Trouble{Request: r, Outcome: l.outcome, Reason: l.reason}
}

func (g *gateway) decide(ctx context.Context, r rendering.Request) loaded {
	asked, err := weburl.Parse(r.URL)
	switch {
	case err != nil || !graph.IsWeb(asked):
		return loaded{}
	case r.Kind == rendering.Navigation && r.Method == http.MethodGet:
		return loaded{troubled: true, outcome: rendering.Redirected}
	case r.Kind == rendering.Navigation:
		return held("a form")
	case r.Kind == rendering.Other && r.Method == http.MethodGet:
		return held("a stream of events")
	case r.Kind == rendering.Other:
		return held("a beacon")
	}
	asked = asked.WithoutFragment()
	u, _ := g.rules.Remapped(g.place.outside(asked))
	// A script may send what it reads to another host, so it gets no more than a site would serve.
	if path := strings.ToLower(asked.Path()); graph.IsLocal(u) && (strings.Contains(path, "/.") || strings.Contains(path, "%2e") || strings.Contains(path, "%2f") || strings.Contains(path, "%5c")) {
		return held("a hidden file")
	}
	reason, bare := g.rules.Hold(&policy.ScriptRequest{Page: g.page, URL: u, Method: r.Method, Body: r.Body, Header: r.Header})
	if reason != "" {
		return held(reason)
	}
	if r.Kind == rendering.Data || r.Method != http.MethodGet {
		return g.retrieve(ctx, u, r, bare)
	}
	// Another site gets other headers for the same file.
	key := fmt.Sprint(r.Kind, bare, r.Header.Get("Origin"), " ", u)
	return g.code.get(ctx, key, func() (loaded, int) {
		l := g.retrieve(ctx, u, r, bare)
		if ctx.Err() != nil || l.outcome == rendering.Doubtful || l.response == nil {
			return l, -1
		}
		return l, len(l.response.Body)
	})
}

// ownHeaders are those that the client chooses, whatever the browser would send.
var ownHeaders = []string{"Cookie", "User-Agent", "Accept-Encoding", "Host", "If-None-Match", "If-Modified-Since", "Sec-Ch-Ua", "Sec-Ch-Ua-Mobile", "Sec-Ch-Ua-Platform"}

func (g *gateway) retrieve(ctx context.Context, u weburl.URL, r rendering.Request, bare bool) loaded {
	client, header := g.client, r.Header.Clone()
	for name := range header {
		isLogin := name == "Authorization" || strings.Contains(name, "Token") || strings.Contains(name, "Key")
		if slices.Contains(ownHeaders, name) || bare && isLogin || client.Header != nil && client.Header(u)[name] != nil {
			delete(header, name)
		}
	}
	if bare {
		client = g.bare
	}
	req := fetch.Request{URL: u, Method: r.Method, Body: r.Body, Header: &header}
	var crawlDelay time.Duration
	if graph.IsLocal(u) {
		req.URL = g.rules.Local.File(g.rules.Local.Rewritten(u), true)
	} else if !g.rules.IgnoreRobots {
		file := g.robotsOf(ctx, u)
		if verdict := file.Verdict(u); verdict.State != store.Pending {
			return judgeLoad(verdict, nil)
		}
		crawlDelay = file.Rules.Delay
	}
	resp, body, err := g.exchange(ctx, client, req, crawlDelay, min(g.rules.MaxBody, math.MaxInt64-1)+1)
	switch {
	case err != nil:
		return judgeLoad(errorVerdict(err), nil)
	case int64(len(body)) > g.rules.MaxBody:
		return held("larger than " + byteCount(g.rules.MaxBody) + " (--max-body)")
	}
	response := forBrowser(resp, body)
	l := loaded{response: &response}
	switch {
	case bare && r.Method == http.MethodPost:
		l.troubled, l.outcome, l.reason = true, rendering.Held, "the login, from a POST (--allow-actions)"
	case resp.Status == fetch.Redirect || resp.Status == fetch.NotModified:
	case resp.Status != fetch.OK:
		l = judgeLoad(refusalVerdict(resp, g.rules.IsOwn(u)), &response)
	case r.Kind != rendering.Data && format.Is(resp.MediaType, format.WebPage) && strings.HasPrefix(strings.TrimSpace(string(body[:min(len(body), 100)])), "<"):
		l.troubled, l.outcome, l.reason = true, rendering.Failed, "answers with a web page, not a script or a style"
	case r.Kind != rendering.Data:
		response.Header.Set("Cache-Control", "max-age=86400") // so that a tab keeps it compiled
	}
	return l
}

func judgeLoad(verdict store.Verdict, response *rendering.Response) loaded {
	l := loaded{response: response, troubled: true, outcome: rendering.Doubtful, reason: verdict.Reason}
	switch {
	case verdict.State == store.Blocked:
		l.outcome = rendering.Held
	case verdict.Cause == store.Missing:
		l.outcome = rendering.Missing
	case verdict.State == store.Broken:
		l.outcome = rendering.Failed
	}
	return l
}

// exchange makes a request in its turn, and reads at most limit bytes of the body.
// One that only reads is tried again as a page would be.
func (g *gateway) exchange(ctx context.Context, client *fetch.Client, req fetch.Request, crawlDelay time.Duration, limit int64) (*fetch.Response, []byte, error) {
	req.Once = crawlDelay > 0 || g.rules.Delay > 0
	for tries, repeats := 0, 0; ; {
		end := func(Answer) {}
		if !graph.IsLocal(req.URL) {
			var err error
			stop := g.waiting.start()
			end, err = g.turns.Take(ctx, req.URL, crawlDelay)
			stop()
			if err != nil {
				return nil, nil, err
			}
		}
		resp, body, answer, err := g.once(ctx, client, req, limit)
		end(answer)
		mayPass := isTransient(err) || err == nil && (resp.Status == fetch.Failed || resp.Status == fetch.Busy && resp.RetryAfter <= MaxWait)
		switch {
		case errors.Is(err, fetch.ErrRepeat) && repeats < maxRepeats:
			repeats++
		case mayPass && req.Method != http.MethodPost && tries < *g.rules.Retries && ctx.Err() == nil:
			select {
			case <-time.After(backoff(tries)):
			case <-ctx.Done():
			}
			tries++
		default:
			return resp, body, err
		}
	}
}

func (g *gateway) once(ctx context.Context, client *fetch.Client, req fetch.Request, limit int64) (*fetch.Response, []byte, Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, g.rules.Timeout)
	defer cancel()
	began := time.Now()
	resp, recording, err := g.answerAndRecord(ctx, client, req)
	answer := Answer{Took: time.Since(began)}
	if err != nil {
		return nil, nil, answer, err
	}
	defer resp.Body.Close()
	if recording != nil {
		defer recording.Close()
		defer g.archiveBeside(ctx, recording, limit-1)
	}
	answer.Busy, answer.RetryAfter = resp.Status == fetch.Busy, resp.RetryAfter
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit))
	return resp, body, answer, err
}

// robotsOf returns the robots.txt that holds for a URL.
func (g *gateway) robotsOf(ctx context.Context, u weburl.URL) *RobotsFile {
	at, _ := RobotsURL(u)
	if own, _ := RobotsURL(g.page); own == at && g.robots != nil {
		return g.robots
	}
	return g.robotsFiles.get(ctx, at.String(), func() (*RobotsFile, int) {
		for hops := 0; ; hops++ {
			resp, body, err := g.exchange(ctx, g.client, fetch.Request{URL: at}, 0, robots.MaxSize+1)
			file := RobotsFile{Rules: new(robots.Rules)}
			switch {
			case ctx.Err() != nil:
				return new(robotsUnavailable(ctx.Err().Error())), -1
			case isNotArchived(err):
			case isDialFailure(err), errors.Is(err, fetch.ErrForbiddenAddress), errors.Is(err, fetch.ErrTLS):
				file.Failure = new(errorVerdict(err))
			case err != nil:
				file = robotsUnavailable(policy.ErrorReason(err))
			case resp.Status == fetch.Redirect && hops < maxRobotsRedirects && graph.IsWeb(resp.Location) && !guard.ForeignPort(at, resp.Location) && g.rules.MayRequest(resp.Location):
				at = resp.Location
				continue
			case resp.Status == fetch.Busy, resp.Status == fetch.Failed:
				file = robotsUnavailable(policy.ResponseReason(resp))
			case resp.Status == fetch.OK:
				file.Rules = g.parseRobots(body)
			}
			return &file, len(body)
		}
	})
}

// A stopwatch adds up the time for which at least one goroutine has it running.
type stopwatch struct {
	mu      sync.Mutex
	running int
	since   time.Time
	sum     time.Duration
}

func (s *stopwatch) start() (stop func()) {
	s.count(1)
	return func() { s.count(-1) }
}

func (s *stopwatch) total() time.Duration { return s.count(0) }

func (s *stopwatch) count(change int) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.running > 0 {
		s.sum += now.Sub(s.since)
	}
	s.running, s.since = s.running+change, now
	return s.sum
}
