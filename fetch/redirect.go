package fetch

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// Follow is like [Client.Send], but follows up to 20 redirects, across schemes
// too. The fragment is carried along, and the URL's login within its origin. A
// server cannot redirect to a local file, to a terminal service, or with a
// protocol other than HTTP to another service's well-known port: that is
// [ErrForbiddenAddress].
//
// Methods change as in the Fetch standard. A 301 or 302 turns a POST into a GET,
// and a 303 does so to every method but HEAD; the body and the header fields
// that describe it are then dropped. A 307 or 308 keeps the method and the body.
// A 300 is followed only for GET and HEAD.
//
// Any field of the request's Header may hold a credential, so once a redirect
// leaves the origin, only these are sent: Accept, Accept-Encoding,
// Accept-Language, Cache-Control, Range, User-Agent, and those that describe
// the body, such as Content-Type.
func (c *Client) Follow(ctx context.Context, req Request) (*Response, error) {
	start := req.URL
	var visited []weburl.URL
	for {
		resp, err := c.Send(ctx, req)
		if err != nil || resp.Status != Redirect {
			return resp, err
		}
		if resp.Code == http.StatusMultipleChoices && !req.isRetrieval() {
			return resp, nil
		}
		resp.Body.Close()
		next := resp.Location
		if err := checkRedirect(req.URL, next); err != nil {
			return nil, &Error{req.URL, err}
		}
		// A URL may well come twice, with a cookie the second time, so only the count ends a loop.
		visited = append(visited, req.URL.WithoutFragment())
		if len(visited) > guard.MaxRedirects {
			if slices.Contains(visited, next.WithoutFragment()) {
				return nil, &Error{start, failure(ErrProtocol, "redirect loop")}
			}
			return nil, &Error{start, failure(ErrProtocol, "more than %d redirects", guard.MaxRedirects)}
		}
		req = redirected(req, resp.Code, next)
	}
}

// redirected returns the request that follows a redirect (the Fetch standard,
// "HTTP-redirect fetch").
func redirected(req Request, code int, to weburl.URL) Request {
	moved := code == http.StatusMovedPermanently || code == http.StatusFound
	if moved && req.method() == http.MethodPost || code == http.StatusSeeOther && !req.isRetrieval() {
		req.Method = http.MethodGet
		req.Body = ""
		req.Header = withoutFields(req.Header, describesBody)
	}
	if !sameOrigin(req.URL, to) {
		req.Header = withoutFields(req.Header, mayHoldCredential)
	}
	req.URL = inheritFragmentAndLogin(req.URL, to)
	return req
}

// withoutFields returns a copy of header without the fields whose canonical
// names match. A name without values stays, because it removes a field.
func withoutFields(header *http.Header, match func(name string) bool) *http.Header {
	if header == nil {
		return nil
	}
	kept := maps.Clone(*header)
	maps.DeleteFunc(kept, func(name string, values []string) bool {
		return len(values) > 0 && match(http.CanonicalHeaderKey(name))
	})
	return &kept
}

func describesBody(name string) bool {
	switch name {
	case "Content-Encoding", "Content-Language", "Content-Location", "Content-Type":
		return true
	}
	return false
}

// mayHoldCredential is true of all but a few fields, since sites invent their
// own for keys and tokens, such as X-Api-Key.
func mayHoldCredential(name string) bool {
	switch name {
	case "Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Range", "User-Agent":
		return false
	}
	return !describesBody(name)
}

func sameOrigin(a, b weburl.URL) bool { return a.Scheme() == b.Scheme() && a.Host() == b.Host() }

// inheritFragmentAndLogin gives a redirect's target the fragment that it lacks
// and, within one origin, the login.
func inheritFragmentAndLogin(from, to weburl.URL) weburl.URL {
	if from.HasFragment() && !to.HasFragment() {
		to = to.WithFragment(from.Fragment())
	}
	if !sameOrigin(from, to) || to != to.WithoutCredentials() {
		return to
	}
	withLogin, err := to.WithUsername(from.Username())
	if err == nil {
		withLogin, err = withLogin.WithPassword(from.Password())
	}
	if err != nil {
		return to
	}
	return withLogin
}

func checkRedirect(from, to weburl.URL) error {
	switch name := to.Scheme(); {
	case localAdapter(name) != nil, guard.IsTerminal(to):
		return failure(ErrForbiddenAddress, "refused a redirect to a %s: URL", name)
	case guard.ForeignPort(from, to):
		return failure(ErrForbiddenAddress, "refused a redirect to %s on port %d, which belongs to another service", name, scheme.Port(to))
	}
	return nil
}
