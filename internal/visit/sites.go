package visit

import (
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/weburl"
)

// maxSites bounds the hosts that are remembered. Forgetting costs only some follow-ups.
const maxSites = 10_000

// sites is what one run's visits remember of the hosts that they follow links on.
// What must outlast the run is a lesson instead. It is safe for concurrent use.
type sites struct {
	mu     sync.Mutex
	byHost map[string]*site
}

type site struct {
	cookies   []string // the names of some that it has set
	loggedOut bool
	standIn   string          // the signature of an answer that it gives for all its pages
	recent    []weburl.URL    // the last pages that were read without a login being asked for
	asked     map[string]bool // the questions that follow-ups have been sent for
}

// with calls use under the lock.
func (s *sites) with(host string, use func(*site)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byHost[host] == nil {
		if s.byHost == nil || len(s.byHost) >= maxSites {
			s.byHost = map[string]*site{}
		}
		s.byHost[host] = &site{asked: map[string]bool{}}
	}
	use(s.byHost[host])
}

func (s *sites) setsCookies(host string) (does bool) {
	s.with(host, func(s *site) { does = s.cookies != nil })
	return does
}

// noteCookies takes a response's Set-Cookie lines, and reports whether one has a new name.
func (s *sites) noteCookies(host string, lines []string) (hasNew bool) {
	const most = 32
	s.with(host, func(s *site) {
		for _, line := range lines {
			if name, _, _ := strings.Cut(line, "="); !slices.Contains(s.cookies, name) {
				hasNew = true
				s.cookies = append(s.cookies[:min(len(s.cookies), most)], strings.Clone(name))
			}
		}
	})
	return hasNew
}

// wasAsked reports whether a question has been asked about a host.
func (s *sites) wasAsked(host, question string) (was bool) {
	s.with(host, func(s *site) { was = s.asked[question] })
	return was
}

// ask notes a question about a host. It reports whether that is new, and the host
// has had fewer than most.
func (s *sites) ask(host, question string, most int) (isNew bool) {
	s.with(host, func(s *site) {
		isNew = !s.asked[question] && len(s.asked) < most
		if isNew {
			s.asked[question] = true
		}
	})
	return isNew
}
