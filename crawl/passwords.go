package crawl

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

const maxPasswords = 10_000

// hasCredentials reports whether the user gave anything that is never stored.
func hasCredentials(cfg *Config, given, stored []weburl.URL) bool {
	if slices.ContainsFunc(given, func(u weburl.URL) bool { return u.Password() != "" || isWeb(u) && u.Username() != "" }) ||
		slices.ContainsFunc(cfg.Remap, func(m Remap) bool { return m.To.Password() != "" }) {
		return true
	}
	c := cfg.Client
	return c != nil && (c.Header != nil || c.Login != nil && slices.ContainsFunc(stored, func(u weburl.URL) bool {
		_, _, ok := c.Login(u)
		return ok
	}))
}

// passwords keeps in memory those that were taken out of URLs.
type passwords struct {
	mu     sync.RWMutex
	logins map[account]login
}

type account struct {
	server server
	secure bool
	user   string // as the stored URL has it
}

type login struct {
	user, password string
	linked         bool // a page gave it, and not the user
}

func accountOf(u weburl.URL) account {
	u = scheme.Normalize(u)
	at := serverOf(u)
	return account{at, u.Scheme() == at.protocol+"s", u.Username()}
}

// keepGiven remembers the credentials in the URLs that the user gave.
func (p *passwords) keepGiven(cfg *Config, starts []weburl.URL) {
	for _, u := range starts {
		if stored, _ := storedStart(u, cfg.Documents); u.Password() != "" || u.Username() != stored.Username() {
			p.keep(stored, u, false)
		}
	}
	for _, m := range cfg.Remap {
		if m.To.Password() != "" {
			p.keep(m.To, m.To, false)
		}
	}
}

// take returns a link without its password, which it keeps. One that has no
// user is dropped, since it would be sent for every URL of the server.
func (p *passwords) take(link weburl.URL) weburl.URL {
	if link.Password() == "" {
		return link
	}
	if link.Username() != "" {
		p.keep(link, link, true)
	}
	return link.WithoutPassword()
}

// keep remembers the credentials of full, for URLs like stored. The first stay.
func (p *passwords) keep(stored, full weburl.URL, linked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.logins == nil {
		p.logins = map[account]login{}
	}
	if _, known := p.logins[accountOf(stored)]; !known && len(p.logins) < maxPasswords {
		p.logins[accountOf(stored)] = login{weburl.Unescape(full.Username()), weburl.Unescape(full.Password()), linked}
	}
}

// find gives a password that was meant for http to https too, but never the reverse.
func (p *passwords) find(u weburl.URL) (l login, ok bool) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if len(p.logins) == 0 {
		return l, false
	}
	exact := accountOf(u)
	if l, ok = p.logins[exact]; !ok || l.linked {
		if plain, found := p.logins[account{exact.server, false, exact.user}]; found && (!ok || !plain.linked) {
			return plain, true
		}
	}
	return l, ok
}

type loginFunc = func(weburl.URL) (user, password string, ok bool)

// loginWith returns a client's Login. The user's URLs count first, then the
// user's own function, which may be nil, and links last.
func (p *passwords) loginWith(own loginFunc) loginFunc {
	return func(u weburl.URL) (string, string, bool) {
		kept, found := p.find(u)
		if own != nil && (!found || kept.linked) {
			if user, password, ok := own(u); ok && (!found || user == kept.user) {
				return user, password, true
			}
		}
		return kept.user, kept.password, found
	}
}

var writtenPassword = regexp.MustCompile(`(//[^/:@\s]*:)[^/\s]+@`)

// maskPassword hides the password of any URL in a text.
func maskPassword(text string) string {
	if strings.IndexByte(text, '@') < 0 {
		return text
	}
	return writtenPassword.ReplaceAllString(text, "${1}xxxxx@")
}
