package gemini

import (
	"io"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestGetRejects(t *testing.T) {
	for _, reply := range []string{"", "20 text/gem", "2\r\n", "200 OK\r\n", "70 x\r\n", "HTTP/1.1 400\r\n", "20 " + strings.Repeat("x", 1025) + "\r\n"} {
		if got, err := Get(testservers.NewCanned(reply), "gemini://h/"); err == nil {
			t.Errorf("%.30q: got %+v", reply, got)
		}
	}
	conn := testservers.NewCanned("20 \r\n")
	if _, err := Get(conn, strings.Repeat("x", maxURL+1)); err == nil || conn.Sent.Len() > 0 {
		t.Error("sent a URL that is too long")
	}
}

func FuzzGet(f *testing.F) {
	f.Add("20 text/gemini\r\n# Hello\n")
	f.Add("51\r\nstray")
	f.Fuzz(func(t *testing.T, text string) {
		reply, err := Get(testservers.NewCanned(text), "gemini://h/")
		if err != nil {
			return
		}
		_, want, _ := strings.Cut(text, "\n")
		if reply.Code/10 != 2 {
			want = ""
		}
		if body, _ := io.ReadAll(reply.Body); string(body) != want || reply.Code < 10 || reply.Code > 69 {
			t.Errorf("got %d and %q", reply.Code, body)
		}
	})
}
