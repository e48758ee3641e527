package mimepart

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

const (
	plain = "Message-ID: <plain@x>\n\nOne.\n\n>From here\n"

	related = `Message-Id:
 <related@x> (a comment)
Content-Type: multipart/related;
 boundary="b"

--b
Content-ID: <page@x>
Content-Type: text/html
Content-Transfer-Encoding: Quoted-Printable

caf=C3=A9 =
au lait
--b
Content-Location: cid:style@x
Content-Transfer-Encoding: base64

cHt9
IQ==
--b
Content-Type: message/rfc822

Message-ID: <inner@x>
Content-ID: page@x

forwarded
--b--
`
	mbox = "From a Mon Jan  2 15:04:05 2006\n" + plain + "\nFrom b Mon Jan  2 15:04:05 2006\n" + related + "\n"
)

func find(r io.Reader, messageID, contentID string) (string, error) {
	part, err := Find(r, messageID, contentID)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(part.Body)
	return string(body), err
}

func TestFind(t *testing.T) {
	for _, tt := range []struct {
		input, messageID, contentID, want string
		err                               error
	}{
		{related, "", "page@x", "café au lait", nil},
		{related, "", "style@x", "p{}!", nil},
		{related, "inner@x", "page@x", "forwarded", nil},
		{plain, "plain@x", "", plain, nil},
		{mbox, "plain@x", "", strings.Replace(plain, ">From", "From", 1), nil},
		{mbox, "related@x", "", related, nil},
		{mbox, "", "page@x", "café au lait", nil},
		{mbox, "plain@x", "page@x", "", ErrNoPart},
		{mbox, "none@x", "", "", ErrNoMessage},
		{"<html>", "", "page@x", "", errNotMessage},
		{"", "", "page@x", "", errNotMessage},
		{strings.Repeat("Content-Type: message/rfc822\n\n", 2*maxDepth), "", "page@x", "", errDepth},
		{"X: " + strings.Repeat("y", maxHeader), "", "page@x", "", errHeaderSize},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			got, err := find(strings.NewReader(strings.ReplaceAll(tt.input, "\n", lineEnd)), tt.messageID, tt.contentID)
			if want := strings.ReplaceAll(tt.want, "\n", lineEnd); got != want || !errors.Is(err, tt.err) {
				t.Errorf("%s/%s in %.20q: %q, %v; want %q, %v", tt.messageID, tt.contentID, tt.input, got, err, want, tt.err)
			}
		}
	}
}

func TestPartsAreExact(t *testing.T) {
	for _, content := range []string{
		"", "\n", "a\r\nb\n--bb\n x--b\r\n", strings.Repeat("x", 4095), strings.Repeat("x", 4095) + "--b\n\x00",
	} {
		mixed := "Content-Type: multipart/mixed; boundary=b\r\n\npreamble\n--b\n\nContent-ID: <a@x>\n\nno header\n--b\n--b \r\n" +
			"Content-ID: <a@x>\n\r\n" + content + "\r\n--b--"
		if got, err := find(strings.NewReader(mixed), "", "a@x"); got != content || err != nil {
			t.Errorf("got %.40q (%d bytes), %v; want %.40q", got, len(got), err, content)
		}
	}
}

func TestIrregularMailIsRead(t *testing.T) {
	const wanted = "--b\nContent-ID: <a@x>\n\nfound\n--b--\n"
	for name, tt := range map[string]struct{ body, want string }{
		"a long preamble":             {strings.Repeat("x", 9000) + "\n" + wanted, "found"},
		"an earlier malformed header": {"--b\nnot a field\n\ntext\n" + wanted, "found"},
		"an earlier header alone":     {"--b\nContent-Type: text/plain\n" + wanted, "found"},
		"a malformed field":           {"--b\nContent-ID: <a@x>\nnot a field\n\nfound\n--b--", "found"},
		"the boundary in content":     {"--b\nContent-ID: <a@x>\n\n--b c\n--b--d\n--b--", "--b c\n--b--d"},
		"stray bytes in base64":       {"--b\nContent-ID: <a@x>\nContent-Transfer-Encoding: base64\n\n Zm9\xff1!é\nbmQ\n--b--", "found"},
	} {
		got, err := find(strings.NewReader("Content-Type: multipart/mixed; boundary=b\n\n"+tt.body), "", "a@x")
		if got != tt.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, tt.want)
		}
	}
}

func TestPartCutShortIsAnError(t *testing.T) {
	cut, _, _ := strings.Cut(related, "IQ==")
	if got, err := find(strings.NewReader(cut), "", "style@x"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOverlongQuotedPrintableLineIsAnError(t *testing.T) {
	for _, mediaType := range []string{"message/rfc822", "multipart/mixed; boundary=b"} {
		input := "Content-Type: " + mediaType + "\nContent-Transfer-Encoding: quoted-printable\n\n" + strings.Repeat("x", 5000)
		if got, err := find(strings.NewReader(input), "", "a@x"); !errors.Is(err, bufio.ErrBufferFull) {
			t.Errorf("%s: got %q, %v", mediaType, got, err)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add(mbox, "related@x", "style@x")
	f.Add(plain, "plain@x", "")
	f.Fuzz(func(t *testing.T, input, messageID, contentID string) {
		got, err := find(strings.NewReader(input), messageID, contentID)
		slow, slowErr := find(iotest.OneByteReader(strings.NewReader(input)), messageID, contentID)
		if err == nil && slowErr == nil && got != slow {
			t.Errorf("at once %q, byte by byte %q", got, slow)
		}
	})
}
