package wire

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestWriteLineRefusesASecondCommand(t *testing.T) {
	for _, line := range []string{"a\r\nDELE b", "a\nb", "a\rb", "a\x00"} {
		var sent strings.Builder
		err := WriteLine(&sent, line)
		if _, ok := errors.AsType[Unsendable](err); !ok || sent.Len() > 0 {
			t.Errorf("WriteLine(%q) sent %q and returned %v", line, sent.String(), err)
		}
	}
}

func TestReadLine(t *testing.T) {
	r := NewReader(strings.NewReader("one\r\ntwo\nthr"))
	for _, want := range []string{"one", "two"} {
		if got, err := ReadLine(r); got != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	if _, err := ReadLine(r); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("half a line: %v", err)
	}
	_, err := ReadLine(NewReader(strings.NewReader(strings.Repeat("x", MaxLine) + "\n")))
	if _, ok := errors.AsType[Violation](err); !ok {
		t.Errorf("a long line: %v", err)
	}
}

func TestExactly(t *testing.T) {
	if err := iotest.TestReader(Exactly(strings.NewReader("abcdef"), 4), []byte("abcd")); err != nil {
		t.Error(err)
	}
	if _, err := io.ReadAll(Exactly(strings.NewReader("abc"), 4)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("too few bytes: %v", err)
	}
}

func TestStickyOutlastsPeek(t *testing.T) {
	r := NewReader(Sticky(iotest.TimeoutReader(strings.NewReader("ab"))))
	if HasPrefix(r, "abc") {
		t.Error("ab starts with abc")
	}
	if got, err := io.ReadAll(r); string(got) != "ab" || !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzDotReader checks that the reader undoes what a server does to any text,
// with lines longer than its buffer too, and stops where the block does.
func FuzzDotReader(f *testing.F) {
	for _, seed := range []string{"", ".", "..\r\n.\r", "a\n.b", "0123456789abcdef.\r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text += "\n"
		stuffed := strings.ReplaceAll("\n"+text, "\n.", "\n..")[1:]
		r := bufio.NewReaderSize(strings.NewReader(stuffed+".\r\nnext"), 16)
		got, err := io.ReadAll(DotReader(r))
		if rest, _ := io.ReadAll(r); string(got) != text || err != nil || string(rest) != "next" {
			t.Errorf("got %q, %v, and then %q", got, err, rest)
		}
		if _, err := io.ReadAll(DotReader(NewReader(strings.NewReader(stuffed)))); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("without the last dot: %v", err)
		}
	})
}

func FuzzLineFeeds(f *testing.F) {
	f.Add("a\r\r\nb\rc\r\n\r\n\r")
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if got, err := io.ReadAll(LineFeeds(r)); string(got) != strings.ReplaceAll(text, "\r\n", "\n") || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		}
	})
}
