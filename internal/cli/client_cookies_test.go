package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// serveCookies sets the query's "set" as a cookie, and redirects to its "to". A
// path under /private needs the login, and every page shows the cookies sent.
func serveCookies(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	for _, line := range query["set"] {
		w.Header().Add("Set-Cookie", strings.ReplaceAll(line, ",", ";"))
	}
	w.Header().Set("Content-Type", "text/html")
	switch {
	case query.Has("to"):
		http.Redirect(w, r, query.Get("to"), http.StatusFound)
	case !strings.HasPrefix(r.URL.Path, "/private"):
		fmt.Fprintf(w, "[%s]\n", strings.Join(r.Header["Cookie"], "|"))
	case strings.Contains(r.Header.Get("Cookie"), "sid=s3cret"):
		w.Header().Add("Set-Cookie", "visit=s3cret-too")
		fmt.Fprint(w, `<title>Members</title><a href="/private/next">next</a>`)
	default:
		http.NotFound(w, r)
	}
}

func TestCookieScripts(t *testing.T) {
	runScripts(t, "cookies", func(env *testscript.Env) error {
		server := httptest.NewServer(http.HandlerFunc(serveCookies))
		env.Defer(server.Close)
		env.Setenv("SITE", server.URL)
		env.Setenv("OTHER", strings.Replace(server.URL, "127.0.0.1", "localhost", 1))
		return nil
	})
}
