package cli

import (
	"context"
	"maps"
	"net/http"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

// acceptAnything makes the client state no preference, as curl does, unless the
// user has. An API would otherwise give a script a page about its data.
func (g *getter) acceptAnything() {
	given := g.client.Header
	if given == nil {
		given = func(weburl.URL) http.Header { return nil }
	}
	g.userAccepts = func(u weburl.URL) bool {
		_, named := given(u)["Accept"]
		return named
	}
	g.client.Header = func(u weburl.URL) http.Header {
		header := http.Header{"Accept": {"*/*"}}
		maps.Copy(header, given(u))
		return header
	}
}

// negotiate follows redirects, and asks for HTML if the server insists on a preference.
func (g *getter) negotiate(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
	if g.archive != nil {
		return g.archive.Follow(ctx, req)
	}
	resp, err := g.client.Follow(ctx, req)
	if err != nil || resp.Code != http.StatusNotAcceptable || g.userAccepts(resp.URL) {
		return resp, err
	}
	resp.Body.Close()
	req.Header = &http.Header{"Accept": {"text/html,*/*;q=0.8"}}
	return g.client.Follow(ctx, req)
}
