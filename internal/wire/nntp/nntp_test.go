package nntp

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func open(t *testing.T, replies string) (*Conn, *testservers.Canned) {
	t.Helper()
	conn := testservers.NewCanned("200 hello\r\n200 reader\r\n" + replies)
	c, err := Open(conn, "", "")
	if err != nil {
		t.Fatal(err)
	}
	conn.Sent.Reset()
	return c, conn
}

func collect[T any](next func() (T, error), err error) ([]T, error) {
	var all []T
	for err == nil {
		var item T
		if item, err = next(); err == nil {
			all = append(all, item)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

func TestGroupsFiltersForAServerThatCannot(t *testing.T) {
	c, conn := open(t, "501 no\r\n215 list\r\ncomp.a 9 3 y\r\nrec.b 2 1 y\r\n.\r\n")
	got, err := collect(c.Groups("comp.*"))
	if !slices.Equal(got, []Group{{"comp.a", 3, 9}}) || err != nil || conn.Sent.String() != "LIST ACTIVE comp.*\r\nLIST\r\n" {
		t.Errorf("got %v, %v after %q", got, err, conn.Sent.String())
	}
}

func TestOverviewRemembersXOVER(t *testing.T) {
	c, conn := open(t, "500 no\r\n224 ok\r\n3\tHi\tann\ttoday\t<a@b>\t\t1\t1\r\n.\r\n423 none\r\n")
	group := Group{"g", 3, 9}
	if got, err := collect(c.Overview(group)); !slices.Equal(got, []Summary{{3, "Hi", "ann", "today", "<a@b>"}}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := collect(c.Overview(group)); got != nil || err != nil {
		t.Errorf("expired articles: got %v, %v", got, err)
	}
	if got := conn.Sent.String(); got != "OVER 3-9\r\nXOVER 3-9\r\nXOVER 3-9\r\n" {
		t.Errorf("sent %q", got)
	}
}

func TestLogsInWhenAsked(t *testing.T) {
	conn := testservers.NewCanned("201 hello\r\n480 who?\r\n381 more\r\n281 fine\r\n200 reader\r\n")
	_, err := Open(conn, "ann", "s3cret")
	if want := "MODE READER\r\nAUTHINFO USER ann\r\nAUTHINFO PASS s3cret\r\nMODE READER\r\n"; err != nil || conn.Sent.String() != want {
		t.Errorf("sent %q, %v", conn.Sent.String(), err)
	}
}

func FuzzReplies(f *testing.F) {
	f.Add("211 1 3 3 g\r\n224 ok\r\n3\tHi\tann\ttoday\t<a@b>\r\n.\r\n215 ok\r\ng 3 3 y\r\n.\r\n220 ok\r\n..a\r\n.\r\n")
	f.Fuzz(func(t *testing.T, replies string) {
		c, _ := open(t, replies)
		group, _ := c.Select("g")
		summaries, _ := collect(c.Overview(group))
		groups, _ := collect(c.Groups("*"))
		if len(summaries)+len(groups) > strings.Count(replies, "\n") {
			t.Errorf("got %v and %v", summaries, groups)
		}
		if r, err := c.Article("3"); err == nil {
			if body, _ := io.ReadAll(r); len(body) > len(replies) {
				t.Errorf("got %q", body)
			}
		}
	})
}
