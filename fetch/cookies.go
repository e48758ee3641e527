package fetch

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/publicsuffix"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/weburl"
)

// A site's oldest cookies make way for new ones, and when the jar is full,
// other sites' do. RFC 6265, section 6.1 asks for less. Pinned cookies are
// outside these limits, so that a login is never crowded out.
const (
	maxCookieBytes  = 4096
	maxSiteCookies  = 180
	maxJarBytes     = 8 << 20
	cookieOverhead  = 128 // roughly what a cookie takes beyond its text
	maxCookieMaxAge = 400 * 24 * 60 * 60
)

// A cookieJar follows RFC 6265. Unlike net/http's, it is bounded, and gives
// values back exactly as they came.
type cookieJar struct {
	mu    sync.RWMutex
	sites map[string][]cookie // by registrable domain; oldest first
	bytes int
	// forgotten says when ForgetCookies was last called for a site.
	forgotten map[string]time.Time
}

type cookie struct {
	name, pair       string // pair is name=value
	domain, path     string
	hostOnly, secure bool
	expires          time.Time // zero for as long as the Client lasts

	given    bool   // it is one of Client.Cookies
	pinned   bool   // it is given, or has taken the place of one that was
	replaces string // the pair in the user's header that it stands for, even once it has expired
}

// A cookieKey is what a new cookie shares with the one that it replaces.
type cookieKey struct{ name, domain, path string }

func (c cookie) key() cookieKey { return cookieKey{c.name, c.domain, c.path} }

func (c cookie) size() int {
	if c.pinned {
		return 0
	}
	return len(c.pair) + len(c.domain) + len(c.path) + len(c.replaces) + cookieOverhead
}

func (c cookie) forHost(host string) bool {
	return host == c.domain || !c.hostOnly && inDomain(host, c.domain)
}

func (c cookie) expired(now time.Time) bool { return !c.expires.IsZero() && !c.expires.After(now) }

func isAddress(host string) bool {
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}

// siteOf returns the widest domain for which a host may set cookies.
func siteOf(host string) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && !isAddress(host) {
		return site
	}
	return host
}

func inDomain(host, domain string) bool {
	rest, ok := strings.CutSuffix(host, domain)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

func inPath(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(prefix, "/"))
}

// isSecureOrigin counts loopback as secure, as browsers and curl do.
func isSecureOrigin(u weburl.URL) bool {
	host := u.Hostname()
	return u.Scheme() == "https" || guard.IsLocalhost(host) || host == "127.0.0.1" || host == "[::1]"
}

// parseCookie reads a Set-Cookie field that came from u.
func parseCookie(u weburl.URL, site, line string, now time.Time) (c cookie, ok bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, named := strings.Cut(pair, "=")
	c.pair = strings.TrimSpace(pair)
	if named {
		c.name = strings.Clone(strings.TrimSpace(name))
		c.pair = c.name + "=" + strings.TrimSpace(value)
	}
	if named && c.name == "" {
		c.pair = strings.TrimSpace(value)
	}
	if c.pair == "" || len(c.pair) > maxCookieBytes || !httpguts.ValidHeaderFieldValue(c.pair) {
		return c, false
	}
	parsed := parseCookieAttributes(attributes, now)
	c.domain = parsed.domain
	if c.domain == "" {
		c.domain = u.Hostname()
		c.hostOnly = true
	}
	c.path = parsed.path
	if !strings.HasPrefix(c.path, "/") {
		c.path = u.Path()[:max(strings.LastIndexByte(u.Path(), '/'), 1)]
	}
	c.secure = parsed.secure
	c.expires = parsed.expires
	// Parts of a header or a URL would keep the whole of it in memory.
	c.pair = strings.Clone(c.pair)
	c.domain = strings.Clone(c.domain)
	c.path = strings.Clone(c.path)
	return c, inDomain(u.Hostname(), c.domain) && inDomain(c.domain, site) &&
		len(c.path) <= maxCookieBytes && (!c.secure || isSecureOrigin(u))
}

// store keeps the cookies that u set in answer to a request for which the user's
// header gave userCookies.
func (j *cookieJar) store(u weburl.URL, lines, userCookies []string, now time.Time) {
	site := strings.Clone(siteOf(u.Hostname()))
	j.mu.Lock()
	defer j.mu.Unlock()
	cookies := j.remove(site)
	for _, line := range lines {
		c, ok := parseCookie(u, site, line, now)
		if !ok {
			continue
		}
		c.replaces = strings.Clone(findCookie(userCookies, c.name))
		i := slices.IndexFunc(cookies, func(old cookie) bool { return old.key() == c.key() })
		if i >= 0 {
			c.pinned = cookies[i].pinned
			c.replaces = cmp.Or(c.replaces, cookies[i].replaces)
			cookies[i] = c
		} else {
			cookies = append(cookies, c)
		}
	}
	cookies = slices.DeleteFunc(cookies, func(c cookie) bool { return c.expired(now) && c.replaces == "" })
	cookies = newestCookies(cookies, maxSiteCookies)
	for _, c := range cookies {
		j.bytes += c.size()
	}
	for other := range j.sites {
		if j.bytes <= maxJarBytes {
			break
		}
		j.put(other, newestCookies(j.remove(other), 0))
	}
	j.put(site, cookies)
}

// newestCookies returns a copy with the pinned cookies and the last n of the others.
func newestCookies(cookies []cookie, n int) (kept []cookie) {
	for _, c := range slices.Backward(cookies) {
		if !c.pinned {
			n--
		}
		if c.pinned || n >= 0 {
			kept = append(kept, c)
		}
	}
	slices.Reverse(kept)
	return kept
}

// put gives a site its cookies, whose bytes the caller has counted.
func (j *cookieJar) put(site string, cookies []cookie) {
	if j.sites == nil {
		j.sites = map[string][]cookie{}
	}
	if len(cookies) > 0 {
		j.sites[site] = cookies
	}
}

func (j *cookieJar) remove(site string) []cookie {
	cookies := j.sites[site]
	delete(j.sites, site)
	for _, c := range cookies {
		j.bytes -= c.size()
	}
	return cookies
}

// matching returns the cookies for u, in the order in which they are sent, and the
// pairs of the user's header that a server has deleted there.
func (j *cookieJar) matching(u weburl.URL, now time.Time) (live []cookie, deleted []string) {
	j.mu.RLock()
	defer j.mu.RUnlock()
	if len(j.sites) == 0 {
		return nil, nil
	}
	host := u.Hostname()
	for _, c := range j.sites[siteOf(host)] {
		switch {
		case !c.forHost(host) || !inPath(u.Path(), c.path) || c.secure && !isSecureOrigin(u):
		case !c.expired(now):
			live = append(live, c)
		case c.replaces != "":
			deleted = append(deleted, c.replaces)
		}
	}
	slices.SortStableFunc(live, func(a, b cookie) int { return len(b.path) - len(a.path) })
	return live, deleted
}
