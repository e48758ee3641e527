package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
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
	// maxOrigins bounds how many files are remembered.
	maxOrigins = 20_000
	// maxSitemaps bounds the sitemaps that one robots.txt can add.
	maxSitemaps = 1000
)

// An errand is a request that a page's own must wait for.
type errand uint8

const (
	noErrand errand = iota
	readRobots
	seekSitemap
)

// An origin is a server under one scheme, which has one robots.txt.
type origin struct {
	robotsURL weburl.URL
	file      *robotsFile  // nil until it is read
	guesses   []weburl.URL // where a sitemap may be, yet to be tried
	guessed   map[weburl.URL]bool
}

type originKey struct{ scheme, host string }

// A robotsFile is what came of asking for a robots.txt.
type robotsFile struct {
	rules   *robots.Rules
	failure *verdict // for every URL of the origin, if the file could not be had
	expires time.Time
}

// originOf returns nil for a protocol that has no robots.txt.
func (r *run) originOf(u weburl.URL) *origin {
	key := originKey{u.Scheme(), u.Host()}
	if o := r.origins[key]; o != nil {
		return o
	}
	path := robotsPath
	switch key.scheme {
	case "http", "https", "gemini":
	case "gopher", "gophers":
		path = "/0robots.txt"
	default:
		return nil
	}
	if len(r.origins) >= maxOrigins {
		for key := range r.origins {
			if r.hosts[key.host] == nil {
				delete(r.origins, key)
			}
		}
	}
	o := &origin{}
	o.robotsURL, _ = weburl.Parse(key.scheme + "://" + key.host + path) // Send reports a zero URL
	r.origins[key] = o
	return o
}

// errandFor returns what must be requested before the visit's page.
func (r *run) errandFor(v *visit, now time.Time) errand {
	o := v.origin
	seeksSitemaps := r.Sitemap && isWeb(v.url) && v.job.Role&(store.Start|store.Moved) != 0 && v.job.Role&store.Sitemap == 0
	switch {
	case o == nil, r.IgnoreRobots && !seeksSitemaps:
		return noErrand
	case o.file == nil || now.After(o.file.expires):
		return readRobots
	case !seeksSitemaps || o.file.failure != nil:
		return noErrand
	}
	if o.guessed == nil {
		o.guessed = map[weburl.URL]bool{}
		for _, ref := range o.file.rules.Sitemaps[:min(len(o.file.rules.Sitemaps), maxSitemaps)] {
			if u, err := o.robotsURL.Resolve(ref); err == nil && isWeb(u) {
				r.batch.Seeds = append(r.batch.Seeds, sitemapSeed(u))
			}
		}
	}
	for _, ref := range []string{"/sitemap.xml", "sitemap.xml"} {
		u, err := v.url.Resolve(ref)
		if err == nil && !o.guessed[u] && o.file.rules.Sitemaps == nil && (r.IgnoreRobots || o.file.rules.Allows(u.Path())) {
			o.guessed[u], o.guesses = true, append(o.guesses, u)
		}
	}
	if len(o.guesses) > 0 {
		return seekSitemap
	}
	return noErrand
}

func sitemapSeed(u weburl.URL) store.Target {
	seed := pendingTarget(u.WithoutFragment().WithoutPassword())
	seed.Role = store.Start | store.Sitemap
	return seed
}

// seekSitemap makes a start of a guessed sitemap if it exists. A guess that is
// wrong leaves no row.
func (w *visitor) seekSitemap(ctx context.Context, v *visit) {
	resp, err := w.send(ctx, v, fetch.Request{URL: v.guess})
	if err != nil {
		return
	}
	resp.Body.Close()
	moved := resp.Status == fetch.Redirect && strings.Contains(resp.Location.Path(), "sitemap")
	if moved || resp.Status == fetch.OK && resp.MediaType != "text/html" {
		v.seeds = append(v.seeds, sitemapSeed(v.guess))
	}
}

// robotsVerdict returns why the origin's file keeps a URL from being fetched, or nil.
func (o *origin) robotsVerdict(u weburl.URL) *verdict {
	switch rules := o.file.rules; {
	case o.file.failure != nil:
		return o.file.failure
	case !allows(rules, u):
		return &verdict{store.Blocked, "disallowed by robots.txt"}
	case rules.Delay > maxWait:
		return &verdict{store.Unverified, fmt.Sprintf("robots.txt asks for a Crawl-delay over %v", maxWait)}
	}
	return nil
}

func allows(rules *robots.Rules, u weburl.URL) bool {
	at := serverOf(u)
	// Gopher's files name selectors, though some put the item type first.
	return rules.Allows(cmp.Or(u.RequestTarget(), "/")) && (at.protocol != "gopher" || rules.Allows("/"+scopedPath(at, u)))
}

func (w *visitor) readRobots(ctx context.Context, v *visit) error {
	resp, err := w.send(ctx, v, fetch.Request{URL: v.origin.robotsURL})
	for hop := 0; err == nil && resp.Status == fetch.Redirect && hop < maxRobotsRedirects; hop++ {
		if serverOf(resp.Location).protocol != serverOf(v.url).protocol || guard.ForeignPort(resp.URL, resp.Location) {
			break
		}
		resp.Body.Close()
		resp, err = w.send(ctx, v, fetch.Request{URL: resp.Location})
	}
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	// A host that limits the rate of this file may yet have rules in it.
	switch unavailable := resp.Status == fetch.Busy || resp.Status == fetch.Failed && isWeb(v.url); {
	case unavailable && w.retry(v):
	case unavailable:
		v.learn(robotsFile{failure: &verdict{store.Unverified, "robots.txt: " + responseReason(resp)}})
	case resp.Status == fetch.OK:
		if err := w.body.fill(ctx, w.budget, resp.Body, resp.Size, robots.MaxSize+1); err != nil {
			return err
		}
		v.learn(robotsFile{rules: robots.Parse(w.body.bytes, robots.Token(cmp.Or(w.UserAgent, "wend")))})
	default:
		v.learn(robotsFile{})
	}
	return nil
}

// robotsFailure says what it means that a robots.txt gave no whole answer.
func robotsFailure(v *visit, err error) robotsFile {
	unreachable := errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, fetch.ErrTLS) || errors.Is(err, fetch.ErrForbiddenAddress)
	switch {
	case v.answerer.IsZero() && (unreachable || isWeb(v.url) || errors.Is(err, fetch.ErrTimeout)):
		return robotsFile{failure: new(errorVerdict(err))}
	case isWeb(v.url):
		return robotsFile{failure: &verdict{store.Unverified, "robots.txt: " + errorReason(err)}}
	}
	return robotsFile{} // small servers hang up on what they do not have
}

// learn ends an errand for robots.txt. The page's own tries are yet to come.
func (v *visit) learn(file robotsFile) {
	file.rules, file.expires = cmp.Or(file.rules, new(robots.Rules)), time.Now().Add(robotsLifetime)
	v.learned, v.job.Tries = &file, 0
}
