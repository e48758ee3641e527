package scheme

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/wend/wend/weburl"
)

// Gopher is a gopher or gophers URL (RFC 4266).
type Gopher struct {
	Secure   bool
	Host     string
	Port     int
	Type     byte // the item type: '0' text, '1' menu, '7' search and so on
	Selector string
	Search   string
	Plus     string // the Gopher+ string
}

// ReadGopher reads a gopher or gophers URL. A search follows "%09"; for type 7
// with no "%09" it may follow "?", which is otherwise part of the selector.
func ReadGopher(u weburl.URL) (Gopher, error) {
	s, err := readServer(u, "gopher", "gophers")
	if err != nil {
		return Gopher{}, err
	}
	v := Gopher{Secure: u.Scheme() == "gophers", Host: s.host, Port: s.port}
	item := gopherItem(u.Path(), rawQuery(u))
	v.Type = item[0]
	if v.Type == 0 {
		return Gopher{}, errors.New("the item type is NUL")
	}
	v.Selector, item, _ = strings.Cut(item[1:], "\t")
	v.Search, v.Plus, _ = strings.Cut(item, "\t")
	return v, nil
}

// gopherItem returns the item type followed by the request line.
func gopherItem(path, query string) string {
	path, query = weburl.Unescape(strings.TrimPrefix(path, "/")), weburl.Unescape(query)
	if isOldSearch(path, query) {
		return path + "\t" + query[1:]
	}
	return cmp.Or(path, "1") + query
}

func isOldSearch(path, query string) bool {
	return query != "" && strings.HasPrefix(path, "7") && !strings.Contains(path+query, "\t")
}

func gopherPath(item string) string {
	if item == "1" {
		return "/"
	}
	return "/" + escapeOpaque(item, plainInPath)
}

// URL builds the URL. A zero Type means a menu.
func (v Gopher) URL() (weburl.URL, error) {
	if strings.Contains(v.Selector+v.Search, "\t") {
		return weburl.URL{}, errors.New("a gopher selector or search cannot hold a tab")
	}
	item := string([]byte{cmp.Or(v.Type, '1')}) + v.Selector
	if v.Search != "" || v.Plus != "" {
		item += "\t" + v.Search
	}
	if v.Plus != "" {
		item += "\t" + v.Plus
	}
	return server{host: v.Host, port: v.Port}.url(secureName("gopher", v.Secure), gopherPath(item))
}

// TypeName says in a few words what the item type is. It is "" for a type that
// is not in RFC 1436, Gopher+ or common use.
func (v Gopher) TypeName() string { return gopherTypes[v.Type] }

var gopherTypes = map[byte]string{
	'0': "text file", '1': "menu", '2': "CSO phone book", '3': "error message", '4': "BinHex file",
	'5': "DOS archive", '6': "uuencoded file", '7': "search", '8': "telnet session", '9': "binary file",
	'+': "mirror server", 'T': "tn3270 session", 'g': "GIF image", 'I': "image",
	':': "bitmap image", ';': "video", '<': "sound",
	'M': "MIME message", 'P': "PDF document", 'X': "XML document", 'c': "calendar", 'd': "document",
	'h': "HTML page", 'i': "line of text", 'p': "PNG image", 'r': "RTF document", 's': "sound",
}

// Equivalent returns the URL of another scheme that the item really stands
// for, if there is one. See [FromGopherItem].
func (v Gopher) Equivalent() (weburl.URL, bool) {
	u, err := v.equivalent()
	return u, err == nil && !u.IsZero()
}

// equivalent is Equivalent with the cause of a failure. It returns the zero URL
// for an item that is plain gopher.
func (v Gopher) equivalent() (weburl.URL, error) {
	switch v.Type {
	case '8':
		return Terminal{Scheme: "telnet", User: v.Selector, Host: v.Host, Port: v.Port}.URL()
	case 'T':
		return Terminal{Scheme: "tn3270", User: v.Selector, Host: v.Host, Port: v.Port}.URL()
	}
	if link, ok := strings.CutPrefix(strings.TrimPrefix(v.Selector, "/"), "URL:"); ok {
		return weburl.Parse(link)
	}
	if path, ok := strings.CutPrefix(v.Selector, "GET /"); ok && v.Type == 'h' {
		root, err := HTTP{Host: v.Host, Port: v.Port}.URL()
		if err != nil {
			return root, err
		}
		return weburl.Parse(root.String() + path)
	}
	if gateway, ok := strings.CutPrefix(v.Selector, "ftp:"); ok {
		if host, path, ok := strings.Cut(gateway, "@"); ok {
			names := strings.Split(strings.TrimPrefix(path, "/"), "/")
			last := len(names) - 1
			if u, err := (FTP{Host: host, Directories: names[:last], File: names[last]}).URL(); err == nil {
				return u, nil
			}
		}
	}
	return weburl.URL{}, nil
}

// FromGopherItem returns the URL that a menu item really stands for. Type 8 is
// telnet and type T is tn3270, with the selector as the user name. A selector
// "URL:..." is that URL, "ftp:host@/path" is ftp, and "GET /path" with type h
// is http. Any other item is a gopher URL. Port 0 means the default. Types i
// and 3 are text, not links, and give an error.
func FromGopherItem(typ byte, selector, host string, port int) (weburl.URL, error) {
	v := Gopher{Host: host, Port: port, Type: typ, Selector: selector}
	if typ == 'i' || typ == '3' {
		return weburl.URL{}, fmt.Errorf("an item of type %c (%s) is not a link", typ, v.TypeName())
	}
	if u, err := v.equivalent(); err != nil || !u.IsZero() {
		return u, err
	}
	return v.URL()
}

func normalizeGopher(s urlParts) urlParts {
	s.path, s.query = gopherPath(gopherItem(s.path, s.query)), ""
	return s
}
