package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestLinksScripts(t *testing.T) {
	mux := http.NewServeMux()
	serve := func(path, contentType, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		})
	}
	serve("/guide/", "text/html; charset=windows-1251", "<a href=\xec>")
	serve("/README.md", "text/plain", "[a](a.md)")
	serve("/long.txt", "text/plain", strings.Repeat("http://a/whole\n", 100))
	serve("/logo.png", "image/png", "\x89PNG\x00")
	mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	runScripts(t, "links", func(env *testscript.Env) error {
		env.Setenv("HOST", server.Listener.Addr().String())
		return nil
	})
}

func TestLinksOfOtherProtocols(t *testing.T) {
	files := map[string]string{"a b.txt": "text", "sub/": "", "index.gmi": "=> sub/ Below\n"}
	for name, test := range map[string]struct {
		url  func(*testing.T) string
		want string
	}{
		"ftp":      {func(t *testing.T) string { return "ftp://" + testservers.Vsftpd(t, testservers.Tree(t, files)) }, "/a%20b.txt\n"},
		"ftp-mlsd": {func(t *testing.T) string { return "ftp://" + testservers.Pyftpdlib(t, testservers.Tree(t, files), "") }, "/sub/\n"},
		"gopher":   {func(t *testing.T) string { return "gopher://" + testservers.Gophernicus(t, testservers.Tree(t, files)) }, "/1/sub/\n"},
		"news": {func(t *testing.T) string {
			return "nntp://" + testservers.SN(t, testservers.Article{MessageID: "1@example.org", Subject: "One", Body: "Text\n"}) + "/local.test"
		}, "/local.test/10\n"},
		"wais": {func(t *testing.T) string { return "wais://" + testservers.WAIS(t) + "/demo?ship" }, "/demo/TEXT/79/"},
		"prospero": {func(t *testing.T) string {
			return "prospero://" + testservers.Prospero(t, nil) + "/" + testservers.ProsperoRoot
		}, "/two%20words.txt\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			root := (&app{stdout: &stdout, stderr: &stderr}).rootCommand()
			root.SetArgs([]string{"links", test.url(t)})
			if err := root.ExecuteContext(t.Context()); err != nil || !strings.Contains(stdout.String(), test.want) {
				t.Errorf("no %q in %q; %v %s", test.want, &stdout, err, &stderr)
			}
		})
	}
}
