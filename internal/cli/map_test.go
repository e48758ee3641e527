package cli

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestMapScripts(t *testing.T) {
	folder, err := filepath.Abs("../../examples/site")
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	runScripts(t, "map", func(env *testscript.Env) error {
		env.Setenv("SITE", server.URL)
		env.Setenv("FOLDER", folder)
		return nil
	})
}

func TestMapProtocolScripts(t *testing.T) {
	files := map[string]string{}
	for _, folder := range []string{"fonts", "music", "papers"} {
		for _, name := range "abcdefghijkl" {
			files[folder+"/"+string(name)+".txt"] = "Some text.\n"
		}
	}
	root := testservers.Tree(t, files)
	servers := []string{"FTP=ftp://" + testservers.Vsftpd(t, root), "GOPHER=gopher://" + testservers.Gophernicus(t, root)}
	runScripts(t, "map_protocols", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, servers...)
		return nil
	})
}
