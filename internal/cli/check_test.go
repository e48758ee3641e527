package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/testkit/testservers"
)

func TestCheckScripts(t *testing.T)  { runScripts(t, "check", serveScriptFolders) }
func TestFixScripts(t *testing.T)    { runScripts(t, "fix", nil) }
func TestReportScripts(t *testing.T) { runScripts(t, "report", serveScriptFolders) }
func TestExportScripts(t *testing.T) { runScripts(t, "export", serveScriptFolders) }
func TestDiffScripts(t *testing.T)   { runScripts(t, "diff", serveScriptFolders) }

// serveScriptFolders serves a script's folder "site" at $SITE, and "other" under
// another host name at $OTHER. Both names are expanded in the files. A file that
// reads "HTTP CODE [LOCATION]" is that reply. Requests are noted in site.log and
// other.log.
func serveScriptFolders(env *testscript.Env) error {
	for folder, host := range map[string]string{"site": "127.0.0.1", "other": "localhost"} {
		log, err := os.OpenFile(filepath.Join(env.WorkDir, folder+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintln(log, r.URL.Path)
			name := r.URL.Path
			if strings.HasSuffix(name, "/") {
				name += "index.html"
			}
			content, err := os.ReadFile(filepath.Join(env.WorkDir, folder, name))
			body := os.Expand(string(content), env.Getenv)
			if reply, ok := strings.CutPrefix(strings.TrimSpace(body), "HTTP "); ok {
				code, _ := strconv.Atoi(reply[:3])
				w.Header().Set("Location", strings.TrimSpace(reply[3:]))
				w.WriteHeader(code)
			} else if err != nil {
				http.NotFound(w, r)
			} else {
				w.Header().Set("Content-Type", "text/html")
				if ext := filepath.Ext(name); ext == ".xml" || ext == ".pdf" {
					w.Header().Set("Content-Type", "application/"+ext[1:])
				}
				fmt.Fprint(w, body)
			}
		}))
		env.Defer(func() { server.Close(); log.Close() })
		env.Setenv(strings.ToUpper(folder), "http://"+strings.Replace(server.Listener.Addr().String(), "127.0.0.1", host, 1))
		defer server.Start() // once all that its handler reads is set
	}
	return nil
}

func TestCheckTriesOtherProtocols(t *testing.T) {
	gopher := testservers.OneLine(t, nil, func(selector string) testservers.Act {
		if selector == "/here" {
			return testservers.Send("Text.\r\n.\r\n")
		}
		return testservers.Send("3Not found\t\terror.host\t1\r\n.\r\n")
	})
	ftp := testservers.MockFTP(t, nil, nil)
	list := filepath.Join(t.TempDir(), "links.txt")
	dead := []string{"ftp://" + ftp.Address + "/gone.bin", "gopher://" + gopher + "/0/gone"}
	if err := os.WriteFile(list, []byte(strings.Join(append(dead, "gopher://"+gopher+"/0/here"), "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	result, status := checkAsJSON(t, "--allow-private", "--retries", "0", list)
	if len(result.Problems) != len(dead) || status != exitNo {
		t.Fatalf("status %d with %+v", status, result.Problems)
	}
	for i, p := range result.Problems {
		if p.URL != dead[i] || p.Verdict != check.Broken || p.Sources[0].Line != i+1 {
			t.Errorf("got %+v, want %s broken", p, dead[i])
		}
	}
}
