package folder

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/folder/hosting"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// A hostedSite is a folder that has rules for a static host.
type hostedSite struct {
	top   weburl.URL
	rules *hosting.Rules
}

// hostServices are the paths that Netlify, Cloudflare, Vercel and Firebase answer themselves.
var hostServices = []string{".netlify/", "cdn-cgi/", "_vercel/", "__/"}

// tops returns the folders that "/" may mean, the innermost first.
func (s *Sites) tops() (tops []weburl.URL) {
	if !s.root.IsZero() {
		return []weburl.URL{s.root}
	}
	for _, f := range s.Folders {
		tops = append(tops, f.URL)
	}
	return tops
}

func (s *Sites) findHosted() {
	for _, top := range s.tops() {
		path, _ := top.FilePath()
		if rules := hosting.Read(filepath.Clean(path)); rules != nil {
			s.hosted = append(s.hosted, hostedSite{top, rules})
		}
	}
}

// IsServedByHost reports whether a link leads to a service of a static host, for
// which no file stands.
func (s *Sites) IsServedByHost(u weburl.URL) bool {
	top := s.root
	if f := s.Of(u); f != nil && top.IsZero() {
		top = f.URL
	}
	name, inside := strings.CutPrefix(u.String(), top.String())
	return inside && slices.ContainsFunc(hostServices, func(service string) bool { return strings.HasPrefix(name, service) }) && !s.exists(u)
}

// An action is what a host's rules do with a link. The zero value is nothing.
type action struct {
	hosting.Action
	to weburl.URL
}

// Answers reports whether the host redirects or refuses.
func (a action) Answers() bool { return a.Status != 0 && a.Status != http.StatusOK }

func (s *Sites) actionFor(u weburl.URL) action {
	for _, site := range s.hosted {
		if !strings.HasPrefix(u.String(), site.top.String()) {
			continue
		}
		found := site.rules.Find(u.Path()[len(site.top.Path())-1:], u.Query(), func() bool { return s.exists(u) })
		if found.Status == 0 {
			break
		}
		base := Base{url: u, root: site.top}
		to, err := base.Resolve(found.To)
		if err != nil {
			break
		}
		if _, fragment, has := strings.Cut(found.To, "#"); has {
			to, _ = to.Resolve("#" + fragment) // any fragment is valid
		}
		return action{found, to}
	}
	return action{}
}

// exists reports whether a file answers a link from a built page.
func (s *Sites) exists(u weburl.URL) bool {
	path, err := u.WithoutQuery().FilePath()
	if err == nil {
		_, err = os.Stat(s.choose(path, true))
	}
	return err == nil
}

// Rewritten returns what the host serves in the place of a built page's link, as
// for the routes of a single-page application, or else the link.
func (s *Sites) Rewritten(u weburl.URL) weburl.URL {
	if s.hosted == nil {
		return u
	}
	return s.rewrites.get(u.String(), func() weburl.URL {
		a := s.actionFor(u)
		if a.Status != http.StatusOK {
			return u
		}
		// A page in the place of a missing picture or script is of no use.
		asked, served := format.ByName(u.Path()), format.ByName(a.to.Path())
		isAsset := format.Is(asked, format.Download|format.Supporting)
		if isAsset && a.to.Scheme() == "file" && (served == format.HTML || strings.HasSuffix(a.to.Path(), "/")) {
			return u
		}
		return a.to.WithoutFragment()
	})
}

// Answer returns the redirect or refusal with which the host's rules answer a
// URL, or nil if the disk decides.
func (s *Sites) Answer(u weburl.URL) *fetch.Response {
	a := s.actionFor(u)
	if !a.Answers() {
		return nil
	}
	// A rule that leads from about.html to /about leaves the same file to answer.
	if a.Status < http.StatusBadRequest && s.exists(u) && !s.actionFor(a.to.WithoutFragment()).Answers() && s.File(a.to.WithoutFragment(), true) == u {
		return nil
	}
	resp := &fetch.Response{URL: u, Status: fetch.NotFound, Code: a.Status, Message: http.StatusText(a.Status) + ", by " + a.File, Body: http.NoBody}
	if a.Status < http.StatusBadRequest {
		resp.Status, resp.Location = fetch.Redirect, a.to
		resp.Permanent = a.Status == http.StatusMovedPermanently || a.Status == http.StatusPermanentRedirect
	}
	return resp
}
