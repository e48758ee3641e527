package crawl

import (
	"slices"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/weburl"
)

// hasCredentials reports whether the user gave anything that is never stored.
func hasCredentials(cfg *Config, given, stored []weburl.URL) bool {
	if slices.ContainsFunc(given, func(u weburl.URL) bool { return u.Password() != "" || graph.IsWeb(u) && u.Username() != "" }) ||
		slices.ContainsFunc(cfg.Remap, func(m Remap) bool { return m.To.Password() != "" }) {
		return true
	}
	c := cfg.Client
	return c != nil && (c.Header != nil || hasCookies(c, stored) || c.Login != nil && slices.ContainsFunc(stored, func(u weburl.URL) bool {
		_, _, ok := c.Login(u)
		return ok
	}))
}

// hasCookies reports whether c starts with a cookie for the host of a start, with
// or without "www.", since one of the two often redirects to the other.
func hasCookies(c *fetch.Client, starts []weburl.URL) bool {
	if len(c.Cookies) == 0 {
		return false
	}
	asked := map[string]bool{}
	for _, u := range starts {
		host := strings.TrimPrefix(u.Hostname(), "www.")
		if !graph.IsWeb(u) || asked[host] {
			continue
		}
		asked[host] = true
		if c.HasCookies(host) || c.HasCookies("www."+host) {
			return true
		}
	}
	return false
}

// keepPasswords remembers the credentials in the URLs that the user gave.
func keepPasswords(p *policy.Passwords, cfg *Config, starts []weburl.URL) {
	for _, u := range starts {
		stored, _ := policy.StoredStart(u, cfg.Documents) // newSettings has checked it
		p.KeepGiven(stored, u)
	}
	for _, m := range cfg.Remap {
		p.KeepGiven(m.To, m.To)
	}
}

// loginTest returns a test for whether a client sends something of the user's to a
// URL, or nil if it never does.
func loginTest(c *fetch.Client) func(weburl.URL) bool {
	if c.Cookies == nil && c.Header == nil && c.Login == nil {
		return nil
	}
	return func(u weburl.URL) bool {
		hasPassword := false
		if c.Login != nil {
			_, _, hasPassword = c.Login(u)
		}
		return hasPassword || c.HasCookies(u.Hostname()) || c.Header != nil && len(c.Header(u)) > 0
	}
}
