package fetch_test

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

const tinyGIF = "GIF89a\x01\x00\x01\x00\x00\x00\x00;"

func gopherTree(t *testing.T) string {
	return testservers.Tree(t, map[string]string{
		"notes.txt": "one\n.dot\n", "a dir/a file.txt": "spaced\n", "blob.bin": "a\x00\r\n.\r\n", "dot.gif": tinyGIF,
		"page.html": "<p>hi</p>\n", "page.gmi": "# Hi\n",
		"cgi-bin/find": "#!/bin/sh\nprintf '0You asked: %s\\t/notes.txt\\tlocalhost\\t70\\r\\n.\\r\\n' \"$SEARCHREQUEST\"\n",
	})
}

func TestGophernicus(t *testing.T) {
	v := newTestClient(t)
	server := "gopher://" + testservers.Gophernicus(t, gopherTree(t))
	v.gets(server, "application/gopher-menu: …\t/notes.txt\t127.0.0.1\t…\r\n.\r\n")
	v.gets(server+"/0/notes.txt", "text/plain: one\r\n.dot\r\n")
	v.gets(server+"/0/a%23040dir/a%23040file.txt", "text/plain: spaced\r\n")
	v.gets(server+"/9/blob.bin", "application/octet-stream: a\x00\r\n.\r\n")
	v.gets(server+"/I/dot.gif", "image/gif: "+tinyGIF)
	v.gets(server+"/h/page.html", "text/html: <p>hi</p>…")
	v.gets(server+"/7/cgi-bin/find", "needs input: 0 Words to search for")
	v.gets(server+"/7/cgi-bin/find%09two%20words", "application/gopher-menu: 0You asked: two words\t…")
	v.gets(server+"/7/cgi-bin/find?word", "application/gopher-menu: 0You asked: word\t…")
	for _, missing := range []string{"/1/gone/", "/1/gone", "/0/gone.txt", "/h/gone.html", "/g/gone.gif", "/9/gone.zip"} {
		v.gets(server+missing, "not found: 3 …")
	}
}

func TestPygopherd(t *testing.T) {
	cert := testservers.NewCertificate(t)
	v := newTestClient(t)
	address := testservers.Pygopherd(t, gopherTree(t), cert)
	v.TLS = cert.Client
	for _, server := range []string{"gopher://" + address, "gophers://" + address} {
		v.gets(server+"/", "application/gopher-menu: …\t/notes.txt\t127.0.0.1\t…")
		v.gets(server+"/0/notes.txt", "text/plain: one\n.dot\n")
		v.gets(server+"/0/notes.txt%09%09+", "text/plain: one\n.dot\n")
		v.gets(server+"/0/notes.txt%09%09!", "text/plain: +INFO: …")
		v.gets(server+"/0/gone.txt", "not found: 3 …does not exist…")
		v.confirms(server+"/9/blob.bin", "application/octet-stream: ")
	}
	newTestClient(t).gets("gophers://"+address, "error: certificate signed by unknown authority")

	capsule := newTestClient(t)
	server := "gemini://" + address
	capsule.gets(server, "text/gemini: …=> /notes.txt…")
	capsule.gets(server+"/page.gmi#top", "text/gemini: # Hi\n")
	capsule.gets(server+"/gone", "not found: 51 …")
}

func TestGopherTextFraming(t *testing.T) {
	long := strings.Repeat("x", 40<<10)
	for sent, want := range map[string]string{
		"a\r\n..b\r\n...\r\n.\r\n": "a\r\n.b\r\n..\r\n",
		"..a\r\n.\r\n":             ".a\r\n",
		".\r\n":                    "",
		"a\r\n..b\r\n":             "a\r\n..b\r\n",
		"a\r\n.\r\nb\r\n":          "a\r\n.\r\nb\r\n",
		"a\n.\n":                   "a\n.\n",
		long + ".\r\n.\r\n":        long + ".\r\n",
	} {
		newTestClient(t).gets("gopher://"+serveReplies(t, nil, map[string]string{"": sent})+"/0", "text/plain: "+want)
	}
}

func TestGopherItemsThatLeadElsewhere(t *testing.T) {
	v := newTestClient(t)
	server := "gopher://" + serveReplies(t, nil, map[string]string{"ftp:there.test@/a": "from the gateway"})
	v.gets(server+"/hURL:https://there.test/a?b", "redirect: https://there.test/a?b")
	v.gets(server+"/0ftp:there.test@/a", "text/plain: from the gateway")
}

func TestCSOStandIn(t *testing.T) {
	v := newTestClient(t)
	server := "gopher://" + serveReplies(t, nil, map[string]string{
		"query ann example": "102:There was 1 match.\r\n-200:1: name: Ann Example\r\n200:Ok.\r\n",
		"query bob":         "501:No matches to your query.\r\n",
	})
	v.gets(server+"/2", "needs input: 0 Name to look up")
	v.gets(server+"/2?ann+example", "text/plain:  name: Ann Example\n")
	v.gets(server+"/2%09ann%20example", "text/plain:  name: Ann Example\n")
	v.gets(server+"/2?bob", "not found: 501 No matches to your query.")
}
