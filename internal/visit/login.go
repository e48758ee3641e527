package visit

import (
	"cmp"
	"math"
	"slices"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// maxRecent is how many pages of a host are kept to test its login with.
const maxRecent = 32

var speaksOfLogin = patterns.Lazy(`(?i)(?:log|sign)[-_ ]?[io]n(?:$|[^a-z])|\bsso\b|\bo?auth(?:orize|enticate)?\b|anmeld`)

// checkLogin tests a crawl's login after any answer that a lost one would give, by
// asking again for a page that was read before. No such answer is stored until then.
func (w *visitor) checkLogin(v *Visit, resp *fetch.Response, doc *links.Document) []followUp {
	if !w.rules.Credentials || !w.rules.IsOwn(v.URL) {
		return nil
	}
	page, shown := &v.Result.Page, doc != nil && showsLogin(doc)
	known := w.rules.LoggedInPage(v.URL.Host())
	if shown && known.IsZero() {
		w.learn(v, policy.LoginLesson(v.URL))
	}
	asksForLogin := asksForLogin(v, resp, doc) && !shown
	if asksForLogin {
		v.conclude(store.Verdict{State: store.Unverified, Cause: store.NeedsLogin, Reason: "it asks for a login; the cookies or the password may have expired"}).Code = resp.Code
	}
	// Some kinds of page never have a link to log out, and are doubted only once.
	question := "logout " + shape.Pattern(v.URL)
	lacksLogout := doc != nil && !shown && !known.IsZero() && !w.sites.wasAsked(v.Host+" links", question)
	refused := page.Cause == store.Denied || page.Cause == store.Missing || resp.Status == fetch.Redirect && !resp.Permanent
	doubtful := asksForLogin || lacksLogout || refused || doc != nil && doc.PasswordField && !shown

	var earlier weburl.URL
	w.sites.with(v.Host, func(s *site) {
		switch {
		case s.loggedOut && !shown:
			v.Next = LoggedOut
		case doubtful:
			earlier = nearest(s.recent, v.URL)
		case doc != nil:
			s.recent = append(s.recent[max(0, len(s.recent)+1-maxRecent):], v.URL)
		}
	})
	earlier = cmp.Or(known, earlier)
	if !doubtful || earlier.IsZero() {
		return nil
	}
	return []followUp{{url: earlier, judge: func(w *visitor, v *Visit, r *reply) {
		switch {
		case r != nil && isLoggedOut(r, !known.IsZero()):
			v.Next = LoggedOut
			w.sites.with(v.Host, func(s *site) { s.loggedOut = true })
		case lacksLogout && !asksForLogin:
			w.sites.ask(v.Host+" links", question, math.MaxInt)
		}
	}}}
}

// showsLogin reports whether a page has a link or a form to log out.
func showsLogin(doc *links.Document) bool {
	return slices.ContainsFunc(doc.Links, func(l links.Link) bool {
		u, err := doc.Base.Resolve(l.Ref)
		return err == nil && l.Kind != links.Embed && policy.IsLogout(u, l.Text)
	})
}

// asksForLogin reports whether a login page stands in the place of another.
func asksForLogin(v *Visit, resp *fetch.Response, doc *links.Document) bool {
	const longestForm = 4096
	switch {
	case speaksOfLogin().MatchString(v.URL.RequestTarget()):
		return false
	case resp.Status == fetch.Redirect:
		return !resp.Permanent && speaksOfLogin().MatchString(resp.Location.Host()+resp.Location.RequestTarget())
	}
	return doc != nil && doc.PasswordField && len(doc.Text) < longestForm && (speaksOfLogin().MatchString(doc.Title) || speaksOfLogin().Match(doc.Text))
}

// nearest returns the URL that shares the most of its beginning with u, as it is
// the likeliest to be behind the same login. Of equals it takes the last.
func nearest(urls []weburl.URL, u weburl.URL) (best weburl.URL) {
	most := 0
	for _, other := range urls {
		a, b, shared := other.String(), u.String(), 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		if shared >= most {
			best, most = other, shared
		}
	}
	return best
}

// isLoggedOut judges the reply for a page that was read before. A server's
// trouble says nothing of the login.
func isLoggedOut(r *reply, hadLogout bool) bool {
	switch {
	case r.Status == fetch.Denied, r.Status == fetch.Redirect && !r.Permanent:
		return true
	case r.doc == nil:
		return false
	case hadLogout:
		return !showsLogin(r.doc)
	}
	return r.doc.PasswordField
}
