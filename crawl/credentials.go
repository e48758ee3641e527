package crawl

import (
	"slices"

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
	return c != nil && (c.Header != nil || c.Login != nil && slices.ContainsFunc(stored, func(u weburl.URL) bool {
		_, _, ok := c.Login(u)
		return ok
	}))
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
