package schedule

import (
	"time"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

const (
	// maxOrigins bounds how many robots.txt files are remembered.
	maxOrigins = 20_000
	// maxSitemaps bounds the sitemaps that one robots.txt can add.
	maxSitemaps = 1000
)

// An origin is a server under one scheme, which has one robots.txt.
type origin struct {
	robotsURL weburl.URL
	file      *visit.RobotsFile   // nil until it is read
	guessed   map[weburl.URL]bool // where a sitemap has been looked for
}

type originKey struct{ scheme, host string }

// originOf returns nil for a protocol that has no robots.txt.
func (s *Scheduler) originOf(u weburl.URL) *origin {
	key := originKey{u.Scheme(), u.Host()}
	if o := s.origins[key]; o != nil {
		return o
	}
	robotsURL, hasRobots := visit.RobotsURL(u)
	if !hasRobots {
		return nil
	}
	if len(s.origins) >= maxOrigins {
		for key := range s.origins {
			if s.hosts[key.host] == nil {
				delete(s.origins, key)
			}
		}
	}
	s.origins[key] = &origin{robotsURL: robotsURL}
	return s.origins[key]
}

// consultRobots turns a task to what must be requested before its page, if
// anything. It returns the verdict of robots.txt, or the zero one.
func (s *Scheduler) consultRobots(t *task, now time.Time) store.Verdict {
	t.origin = s.originOf(t.URL)
	o, role := t.origin, t.Job.Role
	seeksSitemaps := s.rules.Sitemap && graph.IsWeb(t.URL) && role&(store.Start|store.Moved) != 0 && role&store.Sitemap == 0
	switch {
	case o == nil, s.rules.IgnoreRobots && !seeksSitemaps:
		return store.Verdict{}
	case o.file == nil || now.After(o.file.Expires):
		t.Purpose, t.Instead = visit.ForRobots, t.Job.NextRobotsURL(o.robotsURL)
		return store.Verdict{}
	case seeksSitemaps && o.file.Failure == nil:
		s.seekSitemaps(t)
	}
	if s.rules.IgnoreRobots || s.rules.IsArchived(t.URL) {
		return store.Verdict{}
	}
	t.RobotsTxt = o.file
	verdict := o.file.Verdict(t.URL)
	if verdict.State == store.Pending {
		t.host.obey(o.file.Rules.Delay)
	}
	return verdict
}

// borrowTurn takes a turn for a task whose robots.txt has redirected to another of
// this worker's hosts. If it cannot, it returns how long to wait.
func (s *Scheduler) borrowTurn(t *task, now time.Time) (wait time.Duration) {
	other := s.hosts[t.Instead.Host()]
	if t.Purpose != visit.ForRobots || other == nil || other == t.host {
		return 0
	}
	if other.Pause(now) > 0 || !s.frontier.Borrow(other.Host) {
		return max(other.Pause(now), probePoll)
	}
	other.Started(now)
	t.lender = other
	return 0
}

// seekSitemaps seeds the sitemaps that robots.txt names. If it names none, the
// task is turned to the next place where one may be.
func (s *Scheduler) seekSitemaps(t *task) {
	o := t.origin
	named := o.file.Rules.Sitemaps
	if o.guessed == nil {
		o.guessed = map[weburl.URL]bool{}
		for _, ref := range named[:min(len(named), maxSitemaps)] {
			if u, err := o.robotsURL.Resolve(ref); err == nil && graph.IsWeb(u) {
				s.outbox.batch.Seeds = append(s.outbox.batch.Seeds, policy.Seed(u, store.Start|store.Sitemap))
			}
		}
	}
	for _, ref := range []string{"/sitemap.xml", "sitemap.xml"} {
		u, err := t.URL.Resolve(ref)
		if err == nil && !o.guessed[u] && named == nil && (s.rules.IgnoreRobots || o.file.Rules.Allows(u.Path())) {
			o.guessed[u] = true
			t.Purpose, t.Instead = visit.ForSitemap, u
			return
		}
	}
}

func (s *Scheduler) noteRobots(t *task, now time.Time) {
	t.origin.file = t.Robots
	if delay := t.Robots.Rules.Delay; !s.rules.IgnoreRobots && delay <= visit.MaxWait {
		t.host.obey(delay)
		t.host.Rest(now, t.host.Delay)
	}
}
