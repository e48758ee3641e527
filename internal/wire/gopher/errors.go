package gopher

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// Gopher has no status line. RFC 1436 has servers report an error as a menu
// entry of type 3, but Gophernicus answers in the format that the selector's
// suffix suggests. These are the starts of its three other error replies.
const (
	gophernicusText = "Error: "
	gophernicusHTML = "<!DOCTYPE HTML PUBLIC \"-//W3C//DTD HTML 3.2 Final//EN\">\n<HTML>\n<HEAD>\n" +
		"  <META HTTP-EQUIV=\"Content-Type\" CONTENT=\"text/html;charset=iso-8859-1\">\n  <TITLE>Error: "
	gophernicusGIF = "GIF89a0\x000\x00\xe3\x08\x00\xcf\x00\x00\xfe\x00\x00\xfe%&\xffPO\xff{{\xff\xa3\xa2\xff\xc9\xca\xff\xfb\xf9"
)

func refusal(words string) error {
	words = strings.TrimPrefix(strings.TrimSpace(words), gophernicusText)
	return &wire.Refusal{Code: 3, Text: strings.TrimSuffix(words, " (null)")}
}

// errorReply returns a refusal if the reply is an error. It consumes nothing,
// and waits only while the reply may still turn out to be one.
func errorReply(r *bufio.Reader, menu bool) error {
	switch {
	case wire.HasPrefix(r, "3"), wire.HasPrefix(r, "i"):
		return errorMenu(r, menu)
	case wire.HasPrefix(r, gophernicusGIF):
		return refusal("the server sent its error image")
	case wire.HasPrefix(r, gophernicusHTML):
		line, _ := peekLine(r, len(gophernicusHTML))
		words, _, _ := strings.Cut(line, "</TITLE>")
		return refusal(words)
	case wire.HasPrefix(r, gophernicusText):
		whole, _ := r.Peek(512)
		first, rest, _ := strings.Cut(string(whole), "\n")
		if strings.Contains(rest, "Gophered by Gophernicus") ||
			strings.HasPrefix(first, "Error: File or directory not found!") || strings.HasPrefix(first, "Error: Access denied!") {
			return refusal(first)
		}
	}
	return nil
}

// errorMenu recognizes a menu that starts with an error entry, or that holds
// one and otherwise only text. Where another kind of item was asked for, only
// the latter counts, so that a document which starts with "3" passes.
func errorMenu(r *bufio.Reader, menu bool) error {
	var found error
	for start := 0; ; {
		line, err := peekLine(r, start)
		if isTerminator(line) || line == "" && errors.Is(err, io.EOF) {
			return found
		}
		if line == "" || line[0] != '3' && line[0] != 'i' || !menu && !namesHost(line) {
			return nil
		}
		if line[0] == '3' && found == nil {
			words, _, _ := strings.Cut(line[1:], "\t")
			found = refusal(words)
			if start == 0 && menu {
				return found
			}
		}
		start += len(line)
	}
}

// namesHost tells a menu entry from a row of a table, which is likely to start
// with a number or to have one in the host's place.
func namesHost(line string) bool {
	isNumber := func(s string) bool {
		_, err := strconv.ParseFloat(s, 64)
		return err == nil
	}
	fields := strings.Split(line, "\t")
	return isEntry(line) && !isNumber(fields[0]) && !isNumber(fields[2])
}
