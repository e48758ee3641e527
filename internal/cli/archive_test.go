package cli

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/testkit/testservers"
)

// The scripts find their folder "site" at $SITE, and a gopher hole at $HOLE.
func TestArchiveScripts(t *testing.T) {
	hole := testservers.OneLine(t, nil, func(selector string) testservers.Act {
		return testservers.Send(map[string]string{
			"":       "iWelcome <all>\t\terror.host\t1\r\n0Notes\t/notes\r\nhTrap\tURL:javascript:alert(1)\r\n.\r\n",
			"/notes": "Some notes\r\n.\r\n",
		}[selector])
	})
	runScripts(t, "archive", func(env *testscript.Env) error {
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "site"))))
		env.Defer(server.Close)
		env.Setenv("SITE", server.URL)
		env.Setenv("HOLE", "gopher://"+hole+"/")
		return nil
	})
}
