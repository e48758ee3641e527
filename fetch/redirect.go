package fetch

import (
	"context"
	"slices"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// maxRedirects is the Fetch standard's limit.
const maxRedirects = 20

// Follow is like [Client.Send], but follows up to 20 redirects, across schemes
// too. The fragment is carried along, and the URL's login within its origin. A
// server cannot redirect to a local file, to a terminal service, or with a
// protocol other than HTTP to another service's well-known port: that is
// [ErrForbiddenAddress].
func (c *Client) Follow(ctx context.Context, req Request) (*Response, error) {
	start := req.URL
	var visited []weburl.URL
	for {
		resp, err := c.Send(ctx, req)
		if err != nil || resp.Status != Redirect {
			return resp, err
		}
		resp.Body.Close()
		next := resp.Location
		if err := checkRedirect(req.URL, next); err != nil {
			return nil, &Error{req.URL, err}
		}
		// A URL may well come twice, with a cookie the second time, so only the count ends a loop.
		if visited = append(visited, req.URL.WithoutFragment()); len(visited) > maxRedirects {
			if slices.Contains(visited, next.WithoutFragment()) {
				return nil, &Error{start, failure(ErrProtocol, "redirect loop")}
			}
			return nil, &Error{start, failure(ErrProtocol, "more than %d redirects", maxRedirects)}
		}
		req.URL = inherit(req.URL, next)
	}
}

// inherit gives a redirect's target the fragment that it lacks and, within one
// origin, the login.
func inherit(from, to weburl.URL) weburl.URL {
	if from.HasFragment() && !to.HasFragment() {
		to = to.WithFragment(from.Fragment())
	}
	if to.Scheme() != from.Scheme() || to.Host() != from.Host() || to != to.WithoutCredentials() {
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
