package testservers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
)

// These are set up as Debian packages them.

func needRoot(t testing.TB, server string) {
	t.Helper()
	if os.Geteuid() != 0 {
		testenv.Missing(t, "needs to be root to run %s", server)
	}
}

// Vsftpd serves a [Tree] by anonymous FTP, without MLSD. Settings are further
// lines for its configuration.
func Vsftpd(t testing.TB, root string, settings ...string) string {
	t.Helper()
	program := testenv.Program(t, "vsftpd")
	needRoot(t, "vsftpd")
	dir := Tree(t, map[string]string{"empty/": ""})
	return daemon(t, func(port string) []string {
		lines := append([]string{
			"listen=YES", "listen_address=127.0.0.1", "listen_port=" + port,
			"anonymous_enable=YES", "anon_root=" + root, "secure_chroot_dir=" + filepath.Join(dir, "empty"),
			"ascii_download_enable=YES",
		}, settings...)
		Write(t, dir, map[string]string{"vsftpd.conf": strings.Join(lines, "\n") + "\n"})
		return []string{program, filepath.Join(dir, "vsftpd.conf")}
	})
}

// VsftpdTLS returns the settings that make [Vsftpd] insist on TLS.
func VsftpdTLS(cert Certificate, implicit bool) []string {
	settings := []string{
		"ssl_enable=YES", "allow_anon_ssl=YES", "force_anon_logins_ssl=YES", "force_anon_data_ssl=YES",
		"rsa_cert_file=" + cert.File,
	}
	if implicit {
		settings = append(settings, "implicit_ssl=YES")
	}
	return settings
}

const pyftpdlibScript = `
import sys
from pyftpdlib import authorizers, handlers, servers
port, root, cert = sys.argv[1:]
handler = handlers.TLS_FTPHandler if cert else handlers.FTPHandler
handler.certfile, handler.auth_failed_timeout = cert, 0.01
handler.authorizer = authorizers.DummyAuthorizer()
handler.authorizer.add_anonymous(root)
handler.authorizer.add_user("ann", "s3cret", root)
servers.FTPServer(("127.0.0.1", int(port)), handler).serve_forever()
`

// Pyftpdlib serves a folder by FTP with MLSD, to anonymous users and to "ann",
// whose password is "s3cret". With a certificate's file it offers AUTH TLS.
func Pyftpdlib(t testing.TB, root, certFile string) string {
	t.Helper()
	python := testenv.Program(t, "/usr/bin/python3")
	if exec.Command(python, "-c", "import pyftpdlib, OpenSSL").Run() != nil {
		testenv.Missing(t, "needs the Python modules pyftpdlib and OpenSSL")
	}
	return daemon(t, func(port string) []string { return []string{python, "-c", pyftpdlibScript, port, root, certFile} })
}

// Gophernicus serves a [Tree] by Gopher. Programs in cgi-bin answer searches.
func Gophernicus(t testing.TB, root string) string {
	t.Helper()
	program := testenv.Program(t, "gophernicus")
	return inetd(t, nil, func(port string) []string {
		return []string{program, "-h", "127.0.0.1", "-p", port, "-r", root, "-nr", "-ns", "-nm", "-nv", "-nu", "-np"}
	})
}

// Pygopherd serves a folder by Gopher, Gopher+, Gopher over TLS and Gemini, all
// on one port. Files named *.gmi are gemtext.
func Pygopherd(t testing.TB, root string, cert Certificate) string {
	t.Helper()
	program := testenv.Program(t, "pygopherd")
	stock, err := os.ReadFile("/etc/pygopherd/pygopherd.conf")
	must(t, err)
	dir := Tree(t, map[string]string{"mime.types": "text/gemini gmi\n"})
	return daemon(t, func(port string) []string {
		// The stock footer links to the authors' own host.
		config := regexp.MustCompile(`(?m)^footer =.*(\n[ \t]+\S.*)*`).ReplaceAllString(string(stock), "")
		for name, value := range map[string]string{
			"pidfile":    filepath.Join(dir, "pid"),
			"root":       root,
			"port":       port + "\ninterface = 127.0.0.1\nservername = 127.0.0.1",
			"usechroot":  "no",
			"logmethod":  "none",
			"cachetime":  "0",
			"mimetypes":  "/etc/pygopherd/mime.types:" + filepath.Join(dir, "mime.types"),
			"enable_tls": fmt.Sprintf("yes\ntls_certfile = %s\ntls_keyfile = %[1]s", cert.File),
		} {
			config = regexp.MustCompile(`(?m)^`+name+` =.*`).ReplaceAllLiteralString(config, name+" = "+value)
		}
		Write(t, dir, map[string]string{"pygopherd.conf": config})
		return []string{program, filepath.Join(dir, "pygopherd.conf")}
	})
}

// An Article is a posting to the group local.test.
type Article struct{ MessageID, Subject, Body string }

// SN serves the articles by NNTP, numbered from 10. It also has the group
// local.empty.
func SN(t testing.TB, articles ...Article) string {
	t.Helper()
	server := testenv.Program(t, "snntpd")
	env := []string{"SNROOT=" + Tree(t, nil)}
	run := func(input, name string, args ...string) {
		cmd := exec.Command(testenv.Program(t, name), args...)
		cmd.Env = append(os.Environ(), env...)
		cmd.Stdin = strings.NewReader(input)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output)
		}
	}
	run("", "snprimedb", "-i")
	run("", "snnewgroup", "local.test")
	run("", "snnewgroup", "local.empty")
	for _, a := range articles {
		text := fmt.Sprintf("Path: x\nFrom: ann@example.org\nNewsgroups: local.test\nSubject: %s\nMessage-ID: <%s>\n\n%s",
			a.Subject, a.MessageID, a.Body)
		run(strings.NewReplacer("\n.", "\r\n..", "\n", "\r\n").Replace(text)+".\r\n", "snstore")
	}
	return inetd(t, env, func(string) []string { return []string{server} })
}

// Fingerd answers for this machine's users.
func Fingerd(t testing.TB) string {
	t.Helper()
	testenv.Program(t, "finger")
	program := testenv.Program(t, "in.fingerd")
	return inetd(t, nil, func(string) []string { return []string{program} })
}

// fakeLogin stands in for login(1), so that no account or shell is involved.
const fakeLogin = `#!/bin/sh
printf 'login: '; read name
printf 'Hello %s, TERM=%s, size %s\n' "$name" "$TERM" "$(stty size)"; sleep 0.3
`

// Telnetd prompts "login: ", answers "Hello NAME, TERM=TYPE, size ROWS COLUMNS"
// and hangs up.
func Telnetd(t testing.TB) string {
	t.Helper()
	program := testenv.Program(t, "telnetd")
	login := filepath.Join(Tree(t, map[string]string{"login": fakeLogin}), "login")
	return inetd(t, nil, func(string) []string { return []string{program, "-h", "-E", login} })
}

// Rlogind behaves like [Telnetd] for the remote user "nobody". The daemon
// always uses PAM and /bin/login, so it alone is given another view of both.
func Rlogind(t testing.TB) string {
	t.Helper()
	program := testenv.Program(t, "in.rlogind")
	unshare := testenv.Program(t, "unshare")
	needRoot(t, "rlogind")
	if exec.Command(unshare, "-m", "true").Run() != nil {
		testenv.Missing(t, "needs the right to make a mount namespace")
	}
	dir := Tree(t, map[string]string{
		"login":      fakeLogin,
		"pam/rlogin": "auth required pam_permit.so\naccount required pam_permit.so\n",
	})
	const script = `mount --bind "$1/pam" /etc/pam.d; mount --bind "$1/login" /bin/login; exec "$2"`
	return inetd(t, nil, func(string) []string { return []string{unshare, "-m", "sh", "-ec", script, "sh", dir, program} })
}

// YazZtest serves canned Z39.50 records from the database Default. A term that
// is a number finds that many.
func YazZtest(t testing.TB) string {
	t.Helper()
	program := testenv.Program(t, "yaz-ztest")
	return daemon(t, func(port string) []string { return []string{program, "-S", "tcp:127.0.0.1:" + port} })
}

// DokuWiki serves a wiki of 158 pages by the script at a path, and returns its
// address and the folder that holds its files.
func DokuWiki(t testing.TB, script string) (address, folder string) {
	t.Helper()
	testenv.Program(t, "php")
	if _, err := os.Stat("/usr/share/dokuwiki"); err != nil {
		testenv.Missing(t, "needs Debian's dokuwiki")
	}
	folder = t.TempDir()
	return daemon(t, func(port string) []string { return []string{"sh", script, port, folder} }), folder
}
