package policy

import (
	"strings"
	"sync"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

const maxPasswords = 10_000

// Passwords keeps in memory those that were taken out of URLs. The zero value
// is empty, and it is safe for concurrent use.
type Passwords struct {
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

// KeepGiven remembers the credentials of a URL that the user gave, for URLs
// like stored.
func (p *Passwords) KeepGiven(stored, given weburl.URL) {
	if given.Password() != "" || given.Username() != stored.Username() {
		p.keep(stored, given, false)
	}
}

// take returns a link without its password, which it keeps. One that has no
// user is dropped, since it would be sent for every URL of the server.
func (p *Passwords) take(link weburl.URL) weburl.URL {
	if link.Password() == "" {
		return link
	}
	if link.Username() != "" {
		p.keep(link, link, true)
	}
	return link.WithoutPassword()
}

// keep remembers the credentials of full, for URLs like stored. The first stay.
func (p *Passwords) keep(stored, full weburl.URL, linked bool) {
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
func (p *Passwords) find(u weburl.URL) (l login, ok bool) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if len(p.logins) == 0 {
		return l, false
	}
	exact := accountOf(u)
	l, ok = p.logins[exact]
	if !ok || l.linked {
		if plain, found := p.logins[account{exact.server, false, exact.user}]; found && (!ok || !plain.linked) {
			return plain, true
		}
	}
	return l, ok
}

type loginFunc = func(weburl.URL) (user, password string, ok bool)

// LoginWith returns a client's Login. The user's URLs count first, then the
// user's own function, which may be nil, and links last.
func (p *Passwords) LoginWith(own loginFunc) loginFunc {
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

var writtenPassword = patterns.Lazy(`(//[^/:@\s]*:)[^/\s]+@`)

// MaskPassword hides the password of any URL in a text.
func MaskPassword(text string) string {
	if strings.IndexByte(text, '@') < 0 {
		return text
	}
	return writtenPassword().ReplaceAllString(text, "${1}xxxxx@")
}
