package gopher

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire"
)

const entry = "0A text\t/a\texample.org\t70"

// get delivers the reply a byte at a time, since no verdict may depend on how it is split.
func get(req Request, reply string) (string, error) {
	item, err := Get(&testservers.Canned{Reader: iotest.OneByteReader(strings.NewReader(reply))}, req)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(item.Body)
	return string(body), err
}

func TestRequestLine(t *testing.T) {
	for want, req := range map[string]Request{
		"\r\n":         {},
		"/s\ta b\r\n":  {Selector: "/s", Search: "a b"},
		"/s\t+\r\n":    {Selector: "/s", Plus: "+"},
		"/s\ta\t+\r\n": {Selector: "/s", Search: "a", Plus: "+"},
		"":             {Selector: "/s\tx"},
	} {
		conn := testservers.NewCanned("")
		if _, err := Get(conn, req); conn.Sent.String() != want || (err != nil) != (want == "") {
			t.Errorf("%+v: sent %q, %v", req, conn.Sent.String(), err)
		}
	}
}

func TestDocumentsThatResembleErrors(t *testing.T) {
	for _, text := range []string{
		"", "3", "3 blind mice\n", "3\t4\t5\t6\n", "3\tbolts\tsteel\t70\n", "3M\ttape\tblue\t12\n4H\tclub\tgreen\t1\n",
		"it is\n", "Error: a log\nof errors\n", "GIF89a0\x000\x00", "one\r\n.\r\n..two\r\n",
	} {
		if got, err := get(Request{}, text); got != text || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestErrorReplies(t *testing.T) {
	for _, test := range []struct {
		req   Request
		reply string
	}{
		{Request{Menu: true}, "3gone\r\n"},
		{Request{Menu: true}, "3gone\t\terror.host\t1\r\n1Home\t/\th\t70\r\n"},
		{Request{Menu: true}, "iOops\t\th\t1\r\n3gone\t\th\t1\r\n.\r\n"},
		{Request{}, "3gone\t\terror.host\t1\r\n"},
		{Request{}, "3gone\tErr\tlocalhost\t70\r\n.\r\n"},
		{Request{}, "Error: gone\r\n____\r\n Gophered by Gophernicus/3\r\n"},
		{Request{Plus: "+"}, "--1\r\n1 admin\r\ngone\r\n.\r\n"},
	} {
		if _, err := get(test.req, test.reply); wire.Refused(err) == nil || err.Error() != "3 gone" {
			t.Errorf("%q: got %v", test.reply, err)
		}
	}
}

func TestMenus(t *testing.T) {
	menu := Request{Menu: true}
	for _, whole := range []string{"", ".\r\n", entry, entry + "\r\n.", "Banner\n" + entry + "\n", entry + "\r\n3bad\t\th\t1\r\n"} {
		if got, err := get(menu, whole); got != whole || err != nil {
			t.Errorf("%q: got %q, %v", whole, got, err)
		}
	}
	if got, _ := get(menu, entry+"\r\n.\r\nmore"); got != entry+"\r\n.\r\n" {
		t.Errorf("read past the dot: %q", got)
	}
	if _, err := get(menu, entry+"\r\n0Half\t/b\texa"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("cut short: %v", err)
	}
	for _, other := range []string{"HTTP/1.1 400 Bad Request\r\n\r\n", "\x00\x01\t\xff", entry + "\n" + strings.Repeat("x", wire.MaxLine)} {
		_, err := get(menu, other)
		if _, ok := errors.AsType[wire.Violation](err); !ok {
			t.Errorf("%.30q: %v", other, err)
		}
	}
}

func TestPlus(t *testing.T) {
	for _, reply := range []string{"+4\r\n.a\r\nmore", "+-1\r\n..a\r\n.\r\n", "+-2\r\n.a\r\n", ".a\r\n"} {
		if got, err := get(Request{Plus: "+"}, reply); got != ".a\r\n" || err != nil {
			t.Errorf("%q: got %q, %v", reply, got, err)
		}
	}
	if _, err := get(Request{Plus: "+"}, "+9\r\nabc"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("cut short: %v", err)
	}
}

func FuzzGet(f *testing.F) {
	for _, seed := range []string{entry + "\r\n.\r\n", "3x\t\th\t1\r\n", "+3\r\nabc", "--1\r\n1\r\nx\r\n.\r\n", gophernicusHTML, gophernicusText} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, reply string, menu bool) {
		if got, err := get(Request{Menu: menu}, reply); !strings.HasPrefix(reply, got) || !menu && err == nil && got != reply {
			t.Errorf("got %q, %v", got, err)
		}
		if got, _ := get(Request{Menu: menu, Plus: "+"}, reply); len(got) > len(reply) {
			t.Errorf("Gopher+: got %q", got)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("a\r\n.b\r\n.\r\n..\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		text += "\r\n"
		framed := strings.ReplaceAll("\n"+text, "\n.", "\n..")[1:] + ".\r\n"
		for _, r := range []io.Reader{strings.NewReader(framed), iotest.OneByteReader(strings.NewReader(framed))} {
			if got, err := io.ReadAll(textReader(wire.NewReader(r))); string(got) != text || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		}
	})
}
