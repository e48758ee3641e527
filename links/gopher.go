package links

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// readGopherMenu reads a menu (RFC 1436), or the gophermap that a server makes
// one from, in which trailing fields may be left out.
func readGopherMenu(b *builder, body []byte, _ string) error {
	// Selectors are bytes that go back to the server, so legacy text stays as it is.
	if enc, _ := textenc.Sniff(body); enc != nil {
		body = textenc.Decode(body)
	}
	b.source = body
	var previous byte
	for offset, line := range lines(body) {
		if string(line) == "." || b.truncated {
			break
		}
		display, rest, isItem := bytes.Cut(line, []byte{'\t'})
		if !isItem && hasPrefix(line, "!") && b.title.empty() {
			b.title = b.storeText(textenc.Decode(line[1:]), maxTitle)
		}
		if !isItem || len(display) == 0 {
			continue
		}
		var fields [3]string
		copy(fields[:], strings.SplitN(string(rest), "\t", len(fields)+1))
		item := gopherItem{display[0], fields[0], strings.TrimSpace(fields[1]), strings.TrimSpace(fields[2])}
		if item.typ == '+' { // a mirror of the item above
			item.typ = previous
		}
		previous = item.typ
		if item.typ == 'i' && item.selector == "TITLE" && b.title.empty() {
			b.title = b.storeText(textenc.Decode(display[1:]), maxTitle)
		}
		if item.typ == 'i' || item.typ == '3' || !isAlphanumeric(item.typ) && !strings.ContainsRune(":;<", rune(item.typ)) {
			continue
		}
		offset += len(display) + 1
		if item.selector == "" && item.host == "" { // in a gophermap, the name is then the selector
			item.selector = string(display[1:])
			offset -= len(display)
		}
		if ref := item.reference(b.base); ref != "" {
			b.addLabelled(ref, offset, display[1:])
		}
	}
	return nil
}

type gopherItem struct {
	typ                  byte
	selector, host, port string
}

// reference returns where an item of the menu at the given URL leads, or "".
func (item gopherItem) reference(menu weburl.URL) string {
	if target, ok := strings.CutPrefix(strings.TrimPrefix(item.selector, "/"), "URL:"); ok {
		return strings.TrimSpace(target)
	}
	port, _ := strconv.Atoi(item.port)
	if item.host == "" || item.host == "+" {
		if menu.Scheme() != "gopher" && menu.Scheme() != "gophers" {
			return item.fileReference()
		}
		item.host = strings.Trim(menu.Hostname(), "[]")
		if port == 0 {
			port = scheme.Port(menu)
		}
		if item.selector != "" && item.selector[0] != '/' && item.typ != '8' && item.typ != 'T' {
			folder := weburl.Unescape(menu.Path())
			item.selector = path.Join("/", folder[min(len("/1"), len(folder)):], item.selector)
		}
	}
	if port == 0 && item.typ != '8' && item.typ != 'T' {
		port = scheme.DefaultPort("gopher")
	}
	u, err := scheme.FromGopherItem(item.typ, item.selector, item.host, port)
	if err != nil {
		// Keep the faulty item, so that it is reported as an invalid link.
		return "gopher://" + item.host + ":" + item.port + "/" + escapePath(string(item.typ)+item.selector, "/")
	}
	// A menu cannot say that its own server speaks TLS.
	if menu.Scheme() == "gophers" && u.Scheme() == "gopher" && port == scheme.Port(menu) && strings.EqualFold(u.Hostname(), menu.Hostname()) {
		return "gophers" + strings.TrimPrefix(u.String(), "gopher")
	}
	return u.String()
}

// fileReference is the file that an item of a gophermap on disk names.
func (item gopherItem) fileReference() string {
	if item.typ == '8' || item.typ == 'T' || item.typ == '2' {
		return ""
	}
	file, _, _ := strings.Cut(item.selector, "?") // a script's arguments
	if strings.HasPrefix(file, "//") {
		file = "/" + strings.TrimLeft(file, "/")
	}
	return escapePath(file, "/")
}
