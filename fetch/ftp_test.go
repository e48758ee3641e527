package fetch_test

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func ftpTree(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	return testservers.Tree(t, map[string]string{
		"unix.txt": "one\ntwo\n", "dos.txt": "one\r\ntwo\r\n", "a dir/a file.txt": "spaced", "empty/": "", "nothing.txt": "",
		"sub/blob.bin": "a\x00\r\nb\n", "sub/up": "-> ..", "sub/self": "-> .", "other": "-> sub", "odd!text": "literal\r\n",
		"big.bin": strings.Repeat("0123456789", 2<<20),
	})
}

func TestRealFTPServers(t *testing.T) {
	root := ftpTree(t)
	cert := testservers.NewCertificate(t)
	vsftpd := func(scheme string, settings ...string) func(*testClient) string {
		return func(v *testClient) string { return scheme + "://" + testservers.Vsftpd(v.t, root, settings...) }
	}
	for name, start := range map[string]func(*testClient) string{
		"vsftpd":                       vsftpd("ftp"),
		"vsftpd without EPSV":          vsftpd("ftp", "cmds_denied=EPSV"),
		"vsftpd, implicit TLS":         vsftpd("ftps", testservers.VsftpdTLS(cert, true)...),
		"vsftpd, explicit TLS as ftps": vsftpd("ftps", testservers.VsftpdTLS(cert, false)...),
		"vsftpd, insisting on TLS":     vsftpd("ftp", testservers.VsftpdTLS(cert, false)...),
		"pyftpdlib":                    func(v *testClient) string { return "ftp://" + testservers.Pyftpdlib(v.t, root, "") },
		"pyftpdlib, TLS and a login": func(v *testClient) string {
			v.FTPTLS = true
			return "ftp://ann:s3cret@" + testservers.Pyftpdlib(v.t, root, cert.File)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newTestClient(t)
			v.TLS = cert.Client
			server := start(v)
			checkFTPFiles(v, server)
			checkFTPDirectories(v, server)
			checkFTPOffsets(v, server)
		})
	}
}

func checkFTPFiles(v *testClient, server string) {
	v.gets(server+"/dos.txt", "text/plain: one\r\ntwo\r\n")
	v.gets(server+"/nothing.txt", "text/plain: ")
	v.gets(server+"/a%20dir/a%20file.txt", "text/plain: spaced")
	for _, mode := range []string{"", ";type=i", "!bin", "!tenex"} {
		v.gets(server+"/sub/blob.bin"+mode, "application/octet-stream: a\x00\r\nb\n")
	}
	for _, text := range []string{"/unix.txt;type=a", "/unix.txt!text", "/dos.txt;type=A"} {
		v.gets(server+text, "text/plain: one\ntwo\n")
	}
	v.gets(server+"/odd!text", ": literal\r\n")
	v.gets(server+"/%2Fsub/blob.bin", "application/octet-stream: a…")
	v.gets(server+"/missing", "not found: 550 …")
	v.gets(server+"/missing/a.txt", "not found: 550 …")
	v.confirms(server+"/big.bin", "application/octet-stream: ")
	v.confirms(server+"/unix.txt;type=a", "text/plain: ")
	v.confirms(server+"/missing", "not found: 550 …")
	for range 3 {
		resp, err := v.Do(v.t.Context(), weburl.MustParse(server+"/big.bin"))
		if err != nil {
			v.t.Fatal(err)
		}
		resp.Body.Close()
		v.gets(server+"/unix.txt", "text/plain: one\ntwo\n")
	}
}

func checkFTPDirectories(v *testClient, server string) {
	v.gets(server+"/", "text/x-ftp-listing: … unix.txt\n…")
	v.gets(server+"/empty/", "text/x-ftp-listing: ")
	v.gets(server+"/a%20dir;type=d", "text/x-ftp-listing: a file.txt\n")
	v.gets(server+"/a%20dir!dir", "text/x-ftp-listing: a file.txt\n")
	v.gets(server+"/unix.txt;type=d", "text/plain: unix.txt\n")
	v.gets(server+"/missing;type=d", "not found: 550 …")
	v.gets(server+"/missing/", "not found: 550 …")
	v.gets(server+"/sub", "redirect: "+server+"/sub/")
	v.gets(server+"/other/", "text/x-ftp-listing: … blob.bin\n…")
	v.gets(server+"/sub/self/", "redirect: "+server+"/sub/")
	v.gets(server+"/other/up/empty/", "redirect: "+server+"/empty/")
	v.confirms(server+"/sub/", "text/x-ftp-listing: ")
}

func checkFTPOffsets(v *testClient, server string) {
	u := weburl.MustParse(server + "/unix.txt")
	first, err := v.Send(v.t.Context(), fetch.Request{URL: u, Head: true})
	if err != nil || first.Size != 8 || first.ETag == "" || first.LastModified == "" {
		v.t.Fatalf("got %+v, %v", first, err)
	}
	v.expect(fetch.Request{URL: u, ETag: first.ETag}, "not modified: 0 ")
	for req, want := range map[fetch.Request]string{
		{Offset: 4}:                   "two\n",
		{Offset: 4, ETag: first.ETag}: "two\n",
		{Offset: 4, LastModified: first.LastModified}: "two\n",
		{Offset: 8}:                    "",
		{Offset: 9}:                    "one\ntwo\n",
		{Offset: 4, ETag: `"changed"`}: "one\ntwo\n",
	} {
		req.URL = u
		resp, err := v.Send(v.t.Context(), req)
		if err != nil {
			v.t.Fatal(err)
		}
		body, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if size := int64(len(want)); string(body) != want || err != nil || resp.Size != size || resp.Offset != 8-size {
			v.t.Errorf("%+v: got %q, %v, of size %d at %d", req, body, err, resp.Size, resp.Offset)
		}
	}
}

func TestFTPLoginsAndCertificates(t *testing.T) {
	v := newTestClient(t)
	server := testservers.Pyftpdlib(t, ftpTree(t), testservers.NewCertificate(t).File)
	v.gets("ftp://ann:s3cret@"+server+"/unix.txt", "text/plain: one…")
	v.gets("ftp://ann:wrong@"+server+"/unix.txt", "denied: 530 Authentication failed.")
	v.gets("ftps://"+server+"/unix.txt", "error: certificate signed by unknown authority")
}

func sends(content string) testservers.FTPTransfer {
	return testservers.FTPTransfer{Data: testservers.Send(content), Reply: "226 done"}
}

func TestFTPReusesItsConnection(t *testing.T) {
	server := testservers.MockFTP(t,
		map[string]testservers.Act{"CWD a": testservers.Send("250 ok\r\n"), "SIZE big": testservers.Send("213 99\r\n")},
		map[string]testservers.FTPTransfer{"RETR one": sends("1"), "RETR two": sends("2")})
	v := newTestClient(t)
	root := "ftp://" + server.Address
	v.gets(root+"/a/one", ": 1")
	expectCommands(t, server, testservers.Connected, "USER anonymous", "PASS wend@", "FEAT", "PWD",
		"CWD a", "TYPE I", "SIZE one", "EPSV", "PASV", "RETR one")
	v.gets(root+"/a/two", ": 2")
	expectCommands(t, server, "SIZE two", "PASV", "RETR two")
	v.confirms(root+"/big", ": ")
	expectCommands(t, server, "CWD /home", "SIZE big", "MDTM big")
	v.gets("ftp://ann:pw@"+server.Address+"/b/", "not found: 550 no such directory")
	expectCommands(t, server, testservers.Connected, "USER ann", "PASS pw", "FEAT", "PWD", "PWD", "CWD b")
}

func TestFTPReconnectsAfterAClosedSession(t *testing.T) {
	for name, farewell := range map[string]string{"with 421": "\r\n421 timeout", "out of turn": "\r\nbye"} {
		t.Run(name, func(t *testing.T) {
			transfer := sends("1")
			transfer.Reply += farewell
			v := newTestClient(t)
			server := testservers.MockFTP(t, nil, map[string]testservers.FTPTransfer{"RETR": transfer})
			v.gets("ftp://"+server.Address+"/one", ": 1")
			v.gets("ftp://"+server.Address+"/two", ": 1")
		})
	}
}

func TestFTPWaitsForTheLateReplyToAnAbandonedTransfer(t *testing.T) {
	server := testservers.MockFTP(t,
		map[string]testservers.Act{"NOOP": testservers.Send("200 ok\r\n426 aborted\r\n")},
		map[string]testservers.FTPTransfer{"RETR left": {Data: testservers.Silence}, "RETR one": sends("1")})
	v := newTestClient(t)
	v.confirms("ftp://"+server.Address+"/left", ": ")
	server.Log()
	v.gets("ftp://"+server.Address+"/one", ": 1")
	expectCommands(t, server, "NOOP", "SIZE one", "PASV", "RETR one")
}

func TestFTPFailures(t *testing.T) {
	server := testservers.MockFTP(t,
		map[string]testservers.Act{
			"SIZE short": testservers.Send("213 10\r\n"), "RETR secret": testservers.Send("550 Permission denied\r\n"),
			"RETR locked": testservers.Send("450 in use\r\n"), "USER late": testservers.Send("421 too many users\r\n"),
			"CWD gone": func(conn net.Conn) { conn.Close() }, "LIST": testservers.Send("550 No files found.\r\n"),
		},
		map[string]testservers.FTPTransfer{
			"RETR short": sends("1234"), "RETR whole": sends("1234"), "RETR text": sends("a\r\r\nb\rc\r\n\r\n\r"),
			"RETR aborted": {Data: testservers.Send("1234"), Reply: "451 disk error"},
		})
	v := newTestClient(t)
	root := "ftp://" + server.Address
	v.gets(root+"/short", "error: transfer cut short: 4 of 10 bytes arrived")
	v.gets(root+"/aborted", "error: transfer cut short: 451 disk error")
	v.gets(root+"/gone/", "error: transfer cut short")
	v.gets(root+"/secret", "denied: 550 Permission denied")
	v.gets(root+"/locked", "failed: 450 in use")
	v.gets(root+"/", "text/x-ftp-listing: ")
	v.gets("ftp://late@"+server.Address+"/", "busy: 421 too many users")
	v.expect(fetch.Request{URL: weburl.MustParse(root + "/whole"), Offset: 2}, ": 1234") // it knows no REST
	if runtime.GOOS != "windows" {
		v.gets(root+"/text;type=a", "text/plain: a\r\nb\rc\n\n\r")
	}
	strict := newTestClient(t)
	strict.FTPTLS = true
	server.Log()
	strict.gets(root+"/whole", "error: the server does not offer TLS: 500 what?")
	expectCommands(t, server, testservers.Connected, "AUTH TLS")
}

func TestFTPBehindClosedDirectories(t *testing.T) {
	server := testservers.MockFTP(t,
		map[string]testservers.Act{
			"CWD a": testservers.Send("550 Permission denied\r\n"), "CWD a/b": testservers.Send("250 ok\r\n"),
		},
		map[string]testservers.FTPTransfer{"RETR one": sends("1"), "RETR a/two": sends("2"), "LIST": sends("listed")})
	v := newTestClient(t)
	root := "ftp://" + server.Address
	v.gets(root+"/a/b/one", ": 1")
	v.gets(root+"/a/b/", "text/x-ftp-listing: listed")
	v.gets(root+"/a/b/missing", "not found: 550 no such file")
	v.gets(root+"/a/two", ": 2")
	v.gets(root+"/a/c/three", "denied: 550 Permission denied")
	v.gets(root+"/a/", "denied: 550 Permission denied")
	resp, err := v.Get(t.Context(), weburl.MustParse(root+"/a/b"))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.Status != fetch.OK || resp.URL.Path() != "/a/b/" {
		t.Errorf("a directory without its slash: %v at %s", resp.Status, resp.URL)
	}
}

func TestFTPFallsBackToPASV(t *testing.T) {
	const hidden, closed = "127.0.0.1:1", "127.0.0.1:2"
	idle := testservers.Mock(t, testservers.Silence)
	for name, port := range map[string]string{"dropped": "1", "refused": "2", "garbled": "x", "425": idle[len("127.0.0.1:"):]} {
		t.Run(name, func(t *testing.T) {
			server := testservers.MockFTP(t,
				map[string]testservers.Act{"EPSV": testservers.Send("229 passive (|||" + port + "|)\r\n")},
				map[string]testservers.FTPTransfer{"RETR": sends("1")})
			v := newTestClient(t)
			v.Timeout = time.Second
			v.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				switch address {
				case hidden:
					<-ctx.Done()
					return nil, ctx.Err()
				case closed:
					return nil, syscall.ECONNREFUSED
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			}
			v.gets("ftp://"+server.Address+"/one", ": 1")
			server.Log()
			v.gets("ftp://"+server.Address+"/two", ": 1")
			expectCommands(t, server, "SIZE two", "PASV", "RETR two")
		})
	}
}

func TestFTPPartialListing(t *testing.T) {
	const reply = "226-Options: -a -l\r\n226 Output truncated to 1 matches"
	server := testservers.MockFTP(t, nil, map[string]testservers.FTPTransfer{
		"LIST": {Data: testservers.Send("entry"), Reply: reply},
		"RETR": {Data: testservers.Send("1"), Reply: "226 truncated.txt sent"},
	})
	v := newTestClient(t)
	resp, err := v.Get(t.Context(), weburl.MustParse("ftp://"+server.Address+"/"))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if listing, err := io.ReadAll(resp.Body); string(listing) != "entry" || !errors.Is(err, fetch.ErrPartialListing) {
		t.Errorf("listing %q, error %v", listing, err)
	}
	v.gets("ftp://"+server.Address+"/truncated.txt", "text/plain: 1")
}
