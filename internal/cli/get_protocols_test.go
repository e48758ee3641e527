package cli

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testservers"
)

func TestGetProtocolScripts(t *testing.T) {
	root := testservers.Tree(t, map[string]string{"notes.txt": "one\ntwo\n", "pub/file.txt": "in pub\n"})
	servers := []string{
		"FTP=ftp://" + testservers.Vsftpd(t, root),
		"PYGOPHERD=" + testservers.Pygopherd(t, root, testservers.NewCertificate(t)),
		"SN=" + testservers.SN(t, testservers.Article{MessageID: "one@example.org", Subject: "First", Body: "Body text.\n"}),
		"YAZ=" + testservers.YazZtest(t),
		"TELNETD=" + testservers.Telnetd(t),
		"RLOGIND=" + testservers.Rlogind(t),
	}
	runScripts(t, "get_protocols", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, servers...)
		return nil
	})
}

func TestMARCIsReadableOnATerminal(t *testing.T) {
	const leader = "00048nam  2200037   4500"
	const record = leader + "245001000000\x1e10\x1faTitle\x1e\x1d"
	var screen strings.Builder
	layOutMARC(&screen, new(fetch.Response), []byte(record+"bad\x1b\x1d"))
	if want := leader + "\n245 10 $a Title\n\nbad\\x1b\n"; screen.String() != want {
		t.Errorf("got %q, want %q", &screen, want)
	}
}
