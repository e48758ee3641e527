package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format/ftplist"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/internal/wire/marc"
	"github.com/wend/wend/links"
)

const (
	// maxLaidOut is the largest menu or listing that is laid out. A larger one
	// is shown as the text that it is.
	maxLaidOut = 4 << 20

	// binarySniffSize is how far into a body signs of binary data count.
	binarySniffSize = 4 << 10
)

var errBinaryOnTerminal = errors.New("binary data is not shown on a terminal: save it with -o FILE or -O, or insist with -o -")

// showOnTerminal writes a body for a person to read.
func showOnTerminal(out io.Writer, resp *fetch.Response) error {
	var layOut func(io.Writer, *fetch.Response, []byte)
	switch resp.MediaType {
	case "application/gopher-menu":
		layOut = layOutGopherMenu
	case "text/x-ftp-listing":
		layOut = layOutFTPListing
	case "text/x-wend-listing":
		layOut = layOutListing
	case "application/marc":
		layOut = layOutMARC
	default:
		return showText(out, resp, resp.Body)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxLaidOut))
	if len(body) == maxLaidOut && err == nil {
		return showText(out, resp, io.MultiReader(bytes.NewReader(body), resp.Body))
	}
	w := bufio.NewWriter(out)
	layOut(w, resp, body)
	return cmp.Or(err, w.Flush())
}

// showText writes text as it arrives, in UTF-8 and with its control characters
// escaped. It refuses what starts like binary data.
func showText(out io.Writer, resp *fetch.Response, body io.Reader) error {
	body, err := asUTF8(body, resp.Charset)
	if err != nil {
		return err
	}
	pieces := bufio.NewScanner(body)
	pieces.Split(scanWholeCharacters)
	text := "\n"
	seen := 0
	for pieces.Scan() {
		if seen < binarySniffSize && looksBinary(resp.MediaType, pieces.Bytes()) {
			return &fetch.Error{URL: resp.URL, Err: errBinaryOnTerminal}
		}
		seen += len(pieces.Bytes())
		text = strings.ReplaceAll(string(textenc.Decode(pieces.Bytes())), "\r\n", "\n")
		if _, err := io.WriteString(out, safetext.Lines(text)); err != nil {
			return err
		}
	}
	if !strings.HasSuffix(text, "\n") {
		fmt.Fprintln(out)
	}
	return pieces.Err()
}

// asUTF8 decodes a body whose start, or else its charset, names an encoding.
func asUTF8(body io.Reader, charset string) (io.Reader, error) {
	buffered := bufio.NewReader(body)
	head, err := buffered.Peek(utf8.UTFMax)
	if err != nil && err != io.EOF {
		return nil, err
	}
	if enc, _ := textenc.Sniff(head); enc != nil {
		return textenc.NewReader(buffered), nil
	}
	if enc, err := htmlindex.Get(charset); err == nil && charset != "utf-8" {
		return enc.NewDecoder().Reader(buffered), nil
	}
	return buffered, nil
}

// scanWholeCharacters yields all that has arrived, short of an unfinished
// character or line end.
func scanWholeCharacters(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := len(data)
	if !atEOF && end > 0 {
		last := end - 1
		for last > max(end-utf8.UTFMax, 0) && !utf8.RuneStart(data[last]) {
			last--
		}
		if data[last] == '\r' || !utf8.FullRune(data[last:]) {
			end = last
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// looksBinary does not trust a type that says text, or says nothing much.
func looksBinary(mediaType string, piece []byte) bool {
	switch kind, subtype, _ := strings.Cut(mediaType, "/"); {
	case strings.HasSuffix(subtype, "+xml"):
	case kind == "image", kind == "video", kind == "font", subtype == "pdf", subtype == "zip", subtype == "gzip":
		return true
	}
	odd := 0
	for _, b := range piece {
		if b == 0x7f || b < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1b", rune(b)) {
			odd++
		}
	}
	return bytes.IndexByte(piece, 0) >= 0 || odd > len(piece)/32
}

// readableLabel makes one safe line of text in no known encoding.
func readableLabel(text string) string { return safetext.Line(string(textenc.Decode([]byte(text)))) }

// layOutGopherMenu keeps the lines of text aligned, since they are often
// drawings, and puts each item's URL under it.
func layOutGopherMenu(w io.Writer, resp *fetch.Response, menu []byte) {
	doc, _ := links.Parse(menu, resp.URL, resp.MediaType) // a menu cannot fail to parse
	targets := map[int]string{}
	for _, link := range doc.Links {
		targets[int(link.Line)] = link.Ref
	}
	number := 0
	for line := range strings.Lines(string(menu)) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if line == "." {
			return
		}
		kind := ""
		text, _, isItem := strings.Cut(line, "\t")
		if isItem && text != "" {
			kind, text = gopherItemKind(text[0]), text[1:]
		}
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("%-7s %s", kind, readableLabel(text)), " "))
		if target, ok := targets[number]; ok {
			fmt.Fprintf(w, "%-7s   %s\n", "", safetext.Line(target))
		}
	}
}

func gopherItemKind(itemType byte) string {
	switch itemType {
	case 'i':
		return ""
	case '0':
		return "text"
	case '1':
		return "menu"
	case '2':
		return "phones"
	case '3':
		return "error"
	case '7':
		return "search"
	case '8', 'T':
		return "session"
	case 'g', 'I', 'p', ':':
		return "image"
	case 'h':
		return "web"
	case '+':
		return "mirror"
	}
	return "file"
}

func layOutFTPListing(w io.Writer, _ *fetch.Response, listing []byte) {
	for entry := range ftplist.All(listing) {
		size := ""
		modified := ""
		name := readableLabel(entry.Name)
		switch {
		case entry.Link != "":
			name += " -> " + readableLabel(entry.Link)
		case entry.Dir:
			name += "/"
		case entry.Size >= 0:
			size = humanize.Bytes(uint64(entry.Size))
		}
		if !entry.Modified.IsZero() {
			modified = entry.Modified.Format("2006-01-02 15:04")
		}
		fmt.Fprintf(w, "%16s  %7s  %s\n", modified, size, name)
	}
}

// layOutListing reads lines of "URL TAB label".
func layOutListing(w io.Writer, resp *fetch.Response, listing []byte) {
	for line := range strings.Lines(string(listing)) {
		target, label, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		fmt.Fprintln(w, readableLabel(strings.ReplaceAll(cmp.Or(label, target), "\t", "  ")))
		if label != "" && target != "" && resp.URL.Scheme() != "file" {
			fmt.Fprintf(w, "  %s\n", safetext.Line(target))
		}
	}
}

// layOutMARC shows a malformed record as it is, with its separators escaped.
func layOutMARC(w io.Writer, _ *fetch.Response, records []byte) {
	const recordEnd = "\x1d"
	for record := range bytes.SplitSeq(bytes.TrimSuffix(records, []byte(recordEnd)), []byte(recordEnd)) {
		text, err := marc.Text(record)
		if err != nil {
			text = string(record)
		}
		fmt.Fprintln(w, safetext.Lines(text))
	}
}
