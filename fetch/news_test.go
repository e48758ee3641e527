package fetch_test

import (
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func TestSN(t *testing.T) {
	address := testservers.SN(t,
		testservers.Article{MessageID: "one@example.org", Subject: "First", Body: "Body text.\n.starts with a dot\n"},
		testservers.Article{MessageID: "two@example.org", Subject: "=?ISO-8859-15?Q?Caf=E9?=", Body: "More.\n"})
	v := newTestClient(t)
	news := "news://" + address
	nntp := "nntp://" + address
	v.NewsServer = address
	const listing, first = "text/x-wend-listing: ", "message/rfc822: …Subject: First\r\n…\r\n\r\nBody text.\r\n.starts with a dot\r\n"
	v.gets(news, listing+"…"+news+"/local.test\tlocal.test\n…")
	v.gets("news:*.empty", listing+"news:local.empty\tlocal.empty\n")
	v.gets("news:local.test", listing+"news:one@example.org\tFirst (ann@example.org)\nnews:two@example.org\tCafé (ann@example.org)\n")
	v.gets(nntp+"/local.test", listing+nntp+"/local.test/10\tFirst…\n"+nntp+"/local.test/11\tCafé…\n")
	v.gets(nntp+"/local.empty", listing)
	for _, article := range []string{"news:one@example.org", news + "/one@example.org", nntp + "/local.test/10"} {
		v.gets(article, first)
		v.confirms(article, "message/rfc822: ")
	}
	for _, missing := range []string{"news:none@example.org", nntp + "/local.test/99", nntp + "/no.such"} {
		v.gets(missing, "not found: 4…")
		v.confirms(missing, "not found: 4…")
	}
}

func TestNewsServerFromTheEnvironment(t *testing.T) {
	server := testservers.MockNNTP(t, map[string]testservers.Act{"STAT": testservers.Send("223 0 <a@b>\r\n")})
	t.Setenv("NNTPSERVER", "")
	newTestClient(t).gets("news:a@b", "error: the URL names no news server, and NNTPSERVER is not set")
	t.Setenv("NNTPSERVER", server.Address)
	newTestClient(t).confirms("news:a@b", "message/rfc822: ")
}

func TestNewsSessions(t *testing.T) {
	server := testservers.MockNNTP(t, map[string]testservers.Act{
		"AUTHINFO USER ann": testservers.Send("381 more\r\n"), "AUTHINFO PASS pw": testservers.Send("281 ok\r\n"),
		"AUTHINFO": testservers.Send("481 no\r\n"), "LIST": testservers.Send("215 list\r\na.b 2 1 y\r\n.\r\n"),
		"ARTICLE": testservers.Send("220 0 <a@b>\r\nA: b\r\n.\r\n"), "ARTICLE <gone@b>": testservers.Send("430 no such article\r\n"),
	})
	v := newTestClient(t)
	root := "news://ann:pw@" + server.Address
	login := []string{testservers.Connected, "MODE READER", "AUTHINFO USER ann", "AUTHINFO PASS pw"}
	v.gets(root, "text/x-wend-listing: news://ann@"+server.Address+"/a.b\ta.b\n")
	v.gets(root+"/gone@b", "not found: 430 no such article")
	v.gets(root+"/a@b", "message/rfc822: A: b\r\n")
	expectCommands(t, server, append(login, "LIST", "ARTICLE <gone@b>", "ARTICLE <a@b>")...)

	// The rest of an article that was not read must not pass for the next answer.
	resp, err := v.Do(t.Context(), weburl.MustParse(root+"/a@b"))
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	server.Log()
	v.gets(root+"/a@b", "message/rfc822: A: b\r\n")
	expectCommands(t, server, append(login, "ARTICLE <a@b>")...)

	v.gets("news://ann:wrong@"+server.Address, "denied: 481 no")
}
