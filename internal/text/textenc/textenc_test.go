package textenc

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

var unicodeTexts = map[string]string{
	"":                                 "",
	"é":                                "é",
	"\xef\xbb\xbf":                     "",
	"\xef\xbb\xbfaé":                   "aé",
	"\xff\xfea\x00\x3d\xd8\x00\xde":    "a😀",
	"\xfe\xff\x00a\x00\xe9":            "aé",
	"a\x00\xe9\x00":                    "aé",
	"\x00a\x00\xe9":                    "aé",
	"\xff\xfea\x00b":                   "a\ufffd",
	"\xff\xfe\x00\x00\xe9\x00\x00\x00": "é",
	"\x00\x00\xfe\xff\x00\x00\x00\xe9": "é",
	"a\x00\x00\x00":                    "a",
	"\x00\x00\x00a":                    "a",
}

func TestUnicode(t *testing.T) {
	for in, want := range unicodeTexts {
		if got := Decode([]byte(in)); string(got) != want {
			t.Errorf("Decode(%q) = %q, want %q", in, got, want)
		}
		if got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(in)))); string(got) != want || err != nil {
			t.Errorf("reading %q gave %q, %v, want %q", in, got, err, want)
		}
	}
}

func TestDecodeMixedWithWindows1252(t *testing.T) {
	if got := Decode([]byte("caf\xe9 \x80 café")); string(got) != "café € café" {
		t.Errorf("got %q", got)
	}
}

func TestReaderPassesErrorsOn(t *testing.T) {
	for _, fault := range []error{errors.New("fault"), io.ErrUnexpectedEOF} {
		got, err := io.ReadAll(NewReader(io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(fault))))
		if string(got) != "ab" || !errors.Is(err, fault) {
			t.Errorf("got %q, %v, want the error %v", got, err, fault)
		}
	}
}

// A terminal is a reader that gives more text after it has reported its end.
type terminal struct{ reads []string }

func (t *terminal) Read(p []byte) (int, error) {
	text := t.reads[0]
	t.reads = t.reads[1:]
	return copy(p, text), io.EOF
}

func TestReaderStopsAtTheFirstEOF(t *testing.T) {
	for _, want := range []string{"", "a\n", "a long line\n"} {
		got, err := io.ReadAll(NewReader(&terminal{[]string{want, "typed later"}}))
		if string(got) != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for in := range unicodeTexts {
		f.Add([]byte(in))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		whole := Decode(in)
		streamed, err := io.ReadAll(NewReader(bytes.NewReader(in)))
		if err != nil || !utf8.Valid(whole) || utf8.Valid(streamed) && !bytes.Equal(whole, streamed) {
			t.Errorf("%q: decoded %q, streamed %q, %v", in, whole, streamed, err)
		}
	})
}
