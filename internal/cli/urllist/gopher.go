package urllist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// GopherItems returns an entry for each menu line of r, and for each block of
// lines such as "Type=1" and "Host=example.org". Its Ref is the URL that the
// item really stands for. The server of base, which may be zero, stands in for
// a host or port that is "+" and for a missing host. A failure to read ends the
// sequence.
func GopherItems(r io.Reader, base weburl.URL) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		g := gopherReader{base: base}
		lines := newLineReader(r)
		for line := range lines.all() {
			for _, entry := range g.read(line, lines.number, lines.cut) {
				if !yield(entry, nil) {
					return
				}
			}
		}
		if lines.err != nil {
			yield(Entry{}, lines.err)
		} else if last := g.endBlock(); last != nil {
			yield(last[0], nil)
		}
	}
}

type gopherReader struct {
	base       weburl.URL
	block      map[string]string // the values that make the URL, by key in lower case
	blockStart int
	blockText  []string
	lastType   byte
}

// read takes a line, and returns the entries that it completes.
func (g *gopherReader) read(line string, number int, cut bool) (done []Entry) {
	line = strings.TrimPrefix(line, "\ufeff")
	text := trimPadding(line)
	key, value, isPair := strings.Cut(text, "=")
	key = strings.ToLower(strings.TrimSpace(key))
	entry := Entry{Input: line}
	switch isMenuLine := strings.Contains(strings.TrimLeft(line, " \t"), "\t"); {
	case cut:
		entry = tooLong(line)
	case isPair && isBlockKey(key) && strings.Count(text, "\t") < 2:
		if _, repeated := g.block[key]; repeated {
			done = g.endBlock()
		}
		g.addToBlock(key, strings.TrimSpace(value), text, number)
		return done
	// Link files separate their blocks with "#", and clients end theirs with "URL:".
	case text == "", text[0] == '#', g.block != nil && !isMenuLine && strings.HasPrefix(strings.TrimPrefix(text, "<"), "URL:"):
		return g.endBlock()
	case isMenuLine:
		var fields [4]string
		copy(fields[:], strings.SplitN(strings.TrimLeft(line, " "), "\t", len(fields)+1))
		entry = g.item(line, fields[0], fields[1], fields[2], fields[3])
	case g.block != nil && isPair: // such as Admin= or Abstract=
		return nil
	case text == ".":
		entry.Fault = &Fault{NotALink, "the line ends the menu"}
	default:
		entry.Fault = badItem(errors.New("the line is neither a menu item, which has tabs, nor part of a Type=/Path=/Host=/Port= block"))
	}
	entry.Line = number
	return append(g.endBlock(), entry)
}

func isBlockKey(key string) bool {
	return key == "type" || key == "name" || key == "path" || key == "host" || key == "port" || key == "numb"
}

func (g *gopherReader) addToBlock(key, value, text string, number int) {
	if g.block == nil {
		g.block, g.blockStart, g.blockText = map[string]string{}, number, nil
	}
	g.block[key] = value
	g.blockText = append(g.blockText, text)
}

func (g *gopherReader) endBlock() []Entry {
	b := g.block
	if b == nil {
		return nil
	}
	entry := g.item(strings.Join(g.blockText, "\n"), b["type"], b["path"], b["host"], b["port"])
	entry.Line = g.blockStart
	g.block = nil
	return []Entry{entry}
}

func badItem(err error) *Fault { return &Fault{"bad-gopher-item", err.Error()} }

// item reads an item whose type is the first byte of typed.
func (g *gopherReader) item(input, typed, selector, host, port string) Entry {
	entry := Entry{Input: input}
	if typed == "" {
		entry.Fault = badItem(errors.New("the item has no type"))
		return entry
	}
	if typed[0] != '+' { // a mirror has the type of the item above
		g.lastType = typed[0]
	}
	u, err := g.url(cmp.Or(g.lastType, '1'), selector, strings.TrimSpace(host), strings.TrimSpace(port))
	switch {
	case g.lastType == 'i' || g.lastType == '3':
		entry.Fault = &Fault{NotALink, "the item is text, not a link"}
	case err != nil:
		entry.Fault = badItem(err)
	case len(u.String()) > MaxLength:
		return tooLong(u.String())
	}
	entry.Ref = u.String()
	return entry
}

func (g *gopherReader) url(typ byte, selector, host, portText string) (weburl.URL, error) {
	if host == "" || host == "+" {
		host, portText = weburl.Unescape(g.base.Hostname()), cmp.Or(portText, "+")
	}
	port, err := strconv.ParseUint(cmp.Or(portText, "0"), 10, 16)
	if portText == "+" {
		port, err = uint64(scheme.Port(g.base)), nil
	}
	if err != nil {
		return weburl.URL{}, fmt.Errorf("the port %q is not a number from 0 to 65535", portText)
	}
	u, err := scheme.FromGopherItem(typ, selector, host, int(port))
	if err != nil && host == "" {
		err = errors.New("the item names no host, and there is no base to take one from")
	}
	return u, err
}
