// Package explain says in words what a URL means, and how it is retrieved.
package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/explain/urlpart"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// An Explanation holds decoded text from the URL, which may have any byte.
type Explanation struct {
	Parts    []Part // the parts that the URL has
	Defaults []Part // the values used for the parts that it omits
	Steps    []string
}

// A Part is a labelled value.
type Part struct{ Label, Value, Note string }

// URL explains u. The password is shown if u has one: mask it first.
func URL(u weburl.URL) Explanation {
	var e Explanation
	view, err := scheme.Read(u)
	e.addCommonParts(u)
	e.addFields(u, view)
	if u.Fragment() != "" {
		e.Parts = append(e.Parts, Part{"fragment", u.Fragment(), decoded(u.Fragment())})
	}
	if _, written := u.Port(); !written && u.Host() != "" && scheme.Port(u) != 0 {
		e.addDefault("port", strconv.Itoa(scheme.Port(u)), "")
	}
	for _, w := range scheme.Check(u) {
		if w.Code == "control-character" {
			err = errors.New(w.Message)
		}
	}
	if err != nil {
		e.step("None can be taken: %v.", err)
		return e
	}
	e.addSteps(u, view)
	if u.Fragment() != "" {
		e.step("Look for %s in the result. The fragment is never sent.", quote(weburl.Unescape(u.Fragment())))
	}
	return e
}

var schemeNames = map[string]string{
	"http": "the web", "https": "the web, over TLS", "ws": "WebSocket", "wss": "WebSocket, over TLS",
	"ftp": "File Transfer Protocol", "ftps": "File Transfer Protocol, over TLS", "file": "a file or folder",
	"gopher": "Gopher menus and documents", "gophers": "Gopher, over TLS", "gemini": "Gemini documents, over TLS",
	"mailto": "a mail message to write", "news": "Usenet news", "nntp": "Usenet news, on one server",
	"telnet": "a terminal session", "tn3270": "an IBM 3270 terminal session", "rlogin": "a Unix terminal session",
	"finger": "information on a host's users", "whois": "a registry lookup", "wais": "Wide Area Information Servers",
	"prospero": "the Prospero directory service", "z39.50r": "one record of a library catalogue",
	"z39.50s": "a session with a library catalogue", "ldap": "a directory search",
	"cid": "a part of the message that holds this URL", "mid": "a mail or news message", "data": "content in the URL itself",
}

func (e *Explanation) addCommonParts(u weburl.URL) {
	add := func(label, value, note string) {
		if value != "" {
			e.Parts = append(e.Parts, Part{label, value, note})
		}
	}
	add("scheme", u.Scheme(), schemeNames[u.Scheme()])
	add("user", u.Username(), decoded(u.Username()))
	add("password", u.Password(), "")
	if name := weburl.DomainToUnicode(weburl.Unescape(u.Hostname())); name != u.Hostname() {
		add("host", u.Hostname(), name)
	} else {
		add("host", name, "")
	}
	if port, written := u.Port(); written {
		add("port", strconv.Itoa(port), "")
	}
	add("path", u.Path(), decoded(u.Path()))
	add("query", u.Query(), "")
	if strings.HasPrefix(u.Scheme(), "http") && strings.Contains(u.Query(), "=") {
		for name, value := range u.Params() {
			add("parameter", name+" = "+value, "")
		}
	}
}

func decoded(part string) string {
	if text := weburl.Unescape(part); text != part {
		return "decoded: " + text
	}
	return ""
}

func (e *Explanation) addFields(u weburl.URL, view scheme.View) {
	for _, f := range urlpart.Fields(u) {
		part := Part{Label: strings.ReplaceAll(f.Name, "_", " "), Value: f.String()}
		gopher, isGopher := view.(scheme.Gopher)
		switch list := f.Value.(type) {
		case map[string]string:
			for _, name := range slices.Sorted(maps.Keys(list)) {
				e.Parts = append(e.Parts, Part{Label: strings.TrimSuffix(part.Label, "s"), Value: name + " = " + list[name]})
			}
			continue
		case []string:
			part.Value = strings.Join(list, ", ")
		}
		switch {
		case f.Name == "path" || f.Name == "user" && u.Username() != "": // it is among the common parts
			continue
		case f.Name == "path_argument":
			part.Note = "some servers of the 1990s passed this to a script; today it is just part of the path"
		case f.Name == "equivalent":
			part.Value, part.Note = weburl.Redact(part.Value), "what this item really stands for"
		case f.Name == "type" && isGopher:
			part.Note = gopher.TypeName()
			if strings.Trim(u.Path(), "/") == "" {
				e.Defaults = append(e.Defaults, part)
				continue
			}
		}
		e.Parts = append(e.Parts, part)
	}
}

func (e *Explanation) addDefault(label, value, note string) {
	e.Defaults = append(e.Defaults, Part{label, value, note})
}

func (e *Explanation) step(format string, args ...any) {
	e.Steps = append(e.Steps, fmt.Sprintf(format, args...))
}

// quote leaves a plain word bare.
func quote(s string) string {
	if quoted := strconv.Quote(s); s == "" || len(quoted) != len(s)+2 || strings.Contains(s, " ") || strings.HasSuffix(s, ".") {
		return quoted
	}
	return s
}
