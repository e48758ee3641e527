package fetch

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/weburl"
)

// HasCookies reports whether the client starts with an unexpired cookie for a
// host, whatever its path. The name is as [weburl.URL.Hostname] gives it. Cookies
// that servers have set do not count.
func (c *Client) HasCookies(hostname string) bool {
	now := time.Now()
	site := siteOf(hostname)
	return !c.NoCookies && slices.ContainsFunc(c.Cookies, func(given *http.Cookie) bool {
		own, ok := givenCookie(given)
		return ok && own.forHost(hostname) && inDomain(own.domain, site) && !own.expired(now)
	})
}

func (c *Client) usesCookies(u weburl.URL) bool { return !c.NoCookies && isHTTP(u.Scheme()) }

func (c *Client) jar() *cookieJar {
	c.cookiesOnce.Do(func() { c.cookies.load(c.Cookies, time.Now()) })
	return &c.cookies
}

// givenCookie converts one of Client.Cookies. It does not use Cookie.String,
// which changes values that browsers keep.
func givenCookie(given *http.Cookie) (c cookie, ok bool) {
	if given == nil {
		return c, false
	}
	domain, subdomains := strings.CutPrefix(strings.ToLower(given.Domain), ".")
	c = cookie{
		name: given.Name, pair: given.Value, domain: domain, path: cmp.Or(given.Path, "/"),
		hostOnly: !subdomains, secure: given.Secure, expires: given.Expires, given: true, pinned: true,
	}
	if given.Quoted {
		c.pair = `"` + c.pair + `"`
	}
	if c.name != "" {
		c.pair = c.name + "=" + c.pair
	}
	return c, domain != "" && c.pair != "" && httpguts.ValidHeaderFieldValue(c.pair)
}

// load fills an empty jar. Of two cookies with one key, the later counts.
func (j *cookieJar) load(given []*http.Cookie, now time.Time) {
	j.sites = map[string][]cookie{}
	places := map[cookieKey]int{}
	for _, g := range given {
		c, ok := givenCookie(g)
		if !ok || c.expired(now) {
			continue
		}
		site := siteOf(c.domain)
		if i, seen := places[c.key()]; seen {
			j.sites[site][i] = c
			continue
		}
		places[c.key()] = len(j.sites[site])
		j.sites[site] = append(j.sites[site], c)
	}
}

// cookieName returns the name in a pair, which is "" if it has no equals sign.
func cookieName(pair string) string {
	return strings.TrimSpace(pair[:max(strings.IndexByte(pair, '='), 0)])
}

// findCookie returns the first of pairs that has a name, or "".
func findCookie(pairs []string, name string) string {
	for _, pair := range pairs {
		if cookieName(pair) == name {
			return pair
		}
	}
	return ""
}

// reconcileCookies takes out of the user's Cookie fields what a server has since
// set or deleted, and returns the jar's cookies that are to go with the rest.
func (r *httpRequest) reconcileCookies(live []cookie, deleted []string) string {
	isReplaced := func(pair string) bool {
		name := cookieName(pair)
		return slices.Contains(deleted, pair) || slices.ContainsFunc(live, func(c cookie) bool { return !c.given && c.name == name })
	}
	fields := r.fields[:0]
	for _, f := range r.fields {
		if strings.EqualFold(f.Name, "Cookie") {
			pairs := splitCookies(f.Value)
			r.userCookies = append(r.userCookies, pairs...)
			if slices.ContainsFunc(pairs, isReplaced) {
				f.Value = strings.Join(slices.DeleteFunc(pairs, isReplaced), "; ")
				if f.Value == "" {
					continue
				}
			}
		}
		fields = append(fields, f)
	}
	r.fields = fields
	var pairs []string
	for _, c := range live {
		if !c.given || findCookie(r.userCookies, c.name) == "" {
			pairs = append(pairs, c.pair)
		}
	}
	return strings.Join(pairs, "; ")
}

func splitCookies(field string) (pairs []string) {
	for pair := range strings.SplitSeq(field, ";") {
		pair = strings.TrimSpace(pair)
		if pair != "" {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// addCookies joins the jar's cookies to the user's, since a request has only
// one Cookie field (RFC 6265, section 5.4).
func (r *httpRequest) addCookies(cookies string) {
	for i, f := range r.fields {
		if cookies != "" && strings.EqualFold(f.Name, "Cookie") {
			r.fields[i].Value += "; " + cookies
			return
		}
	}
	r.add("Cookie", cookies)
}

// ForgetCookies drops the cookies that servers have set for a host's site, which
// ends its session. Those in Cookies, and their replacements, stay.
func (c *Client) ForgetCookies(hostname string) {
	jar, site := c.jar(), siteOf(hostname)
	jar.mu.Lock()
	defer jar.mu.Unlock()
	if jar.forgotten == nil {
		jar.forgotten = map[string]time.Time{}
	}
	jar.forgotten[site] = time.Now()
	if kept, found := jar.sites[site]; found {
		jar.sites[site] = slices.DeleteFunc(kept, func(set cookie) bool {
			jar.bytes -= set.size()
			return !set.pinned
		})
	}
}

// forgotSince reports whether u's cookies were forgotten after a request was sent.
// Its answer could then bring the old session back.
func (j *cookieJar) forgotSince(u weburl.URL, sent time.Time) bool {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return j.forgotten != nil && j.forgotten[siteOf(u.Hostname())].After(sent)
}
