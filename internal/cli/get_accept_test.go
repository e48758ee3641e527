package cli

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

func TestGetAsksForHTMLOnlyAfterA406(t *testing.T) {
	for given, want := range map[string][]string{"": {"*/*", "text/html,*/*;q=0.8"}, "a/b": {"a/b"}} {
		var asked []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked = append(asked, r.Header.Get("Accept"))
			if !strings.Contains(r.Header.Get("Accept"), "text/html") {
				w.WriteHeader(http.StatusNotAcceptable)
			}
		}))
		g := &getter{client: new(fetch.Client)}
		if given != "" {
			g.client.Header = func(weburl.URL) http.Header { return http.Header{"Accept": {given}} }
		}
		g.acceptAnything()
		resp, err := g.negotiate(t.Context(), fetch.Request{URL: weburl.MustParse(server.URL)})
		if err == nil {
			resp.Body.Close()
		}
		server.Close()
		if err != nil || !slices.Equal(asked, want) {
			t.Errorf("with %q: asked for %q, error %v", given, asked, err)
		}
	}
}
