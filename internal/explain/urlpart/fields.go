// Package urlpart reads and sets the parts of a URL by name: the common ones,
// such as "host", and the fields of a typed view, such as "gopher.selector".
package urlpart

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A Field is one field of a typed view, decoded. Its value is a string, a bool,
// an int64, a []string or a map[string]string.
type Field struct {
	Name  string
	Value any
}

// Fields returns the fields of u's typed view that are not empty, in the order
// of the URL. It returns none if u has no view.
func Fields(u weburl.URL) []Field {
	view, err := scheme.Read(u)
	if err != nil {
		return nil
	}
	var fields []Field
	for _, s := range bind(view).slots {
		if f := (Field{s.name, s.value()}); f.String() != "" {
			fields = append(fields, f)
		}
	}
	return fields
}

// String returns the value as text. A list is joined with commas, except for
// directories, which are joined with slashes. False and 0 are empty.
func (f Field) String() string {
	switch v := f.Value.(type) {
	case string:
		return v
	case []string:
		return strings.Join(v, separator(f.Name))
	case map[string]string:
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			pairs = append(pairs, name+"="+v[name])
		}
		return strings.Join(pairs, ",")
	}
	if f.Value == false || f.Value == int64(0) {
		return ""
	}
	return fmt.Sprint(f.Value)
}

func separator(name string) string {
	if name == "directories" {
		return "/"
	}
	return ","
}

// A binding gives the fields of a copy of a view their names.
type binding struct {
	view  scheme.View // a pointer to the copy
	host  *string     // nil for a view that has no server
	port  *int
	slots []slot
}

// A slot holds a pointer to a view's field, or a value that follows from the
// others and cannot be set.
type slot struct {
	name string
	at   any
}

func bind(view scheme.View) binding {
	switch v := view.(type) {
	case scheme.HTTP:
		return binding{&v, &v.Host, &v.Port, []slot{{"path_argument", v.PathArgument()}}}
	case scheme.FTP:
		return binding{&v, &v.Host, &v.Port, []slot{
			{"directories", &v.Directories}, {"file", &v.File}, {"mode", (*string)(&v.Mode)},
		}}
	case scheme.File:
		return binding{view: &v, slots: []slot{{"path", &v.Path}}}
	case scheme.Gopher:
		equivalent, _ := v.Equivalent()
		return binding{&v, &v.Host, &v.Port, []slot{
			{"type", &v.Type}, {"selector", &v.Selector}, {"search", &v.Search}, {"plus", &v.Plus},
			{"equivalent", equivalent.String()},
		}}
	case scheme.Gemini:
		return binding{&v, &v.Host, &v.Port, []slot{{"input", &v.Input}}}
	case scheme.Mailto:
		return binding{view: &v, slots: []slot{{"to", &v.To}, {"headers", &v.Headers}, {"body", &v.Body}}}
	case scheme.News:
		return binding{&v, &v.Host, &v.Port, []slot{
			{"group", &v.Group}, {"article", &v.Article}, {"message_id", &v.MessageID},
		}}
	case scheme.Finger:
		return binding{&v, &v.Host, &v.Port, []slot{{"user", &v.User}, {"verbose", &v.Verbose}}}
	case scheme.Whois:
		return binding{&v, &v.Host, &v.Port, []slot{{"query", &v.Query}}}
	case scheme.WAIS:
		return binding{&v, &v.Host, &v.Port, []slot{
			{"database", &v.Database}, {"search", &v.Search}, {"type", &v.Type}, {"document", &v.Document},
		}}
	case scheme.Prospero:
		return binding{&v, &v.Host, &v.Port, []slot{
			{"name", &v.Name}, {"version", &v.Version}, {"attributes", &v.Fields},
		}}
	case scheme.Z3950:
		return binding{&v, &v.Host, &v.Port, []slot{
			{"databases", &v.Databases}, {"document", &v.Document},
			{"element_set", &v.ElementSet}, {"record_syntaxes", &v.RecordSyntaxes},
		}}
	case scheme.LDAP:
		return binding{&v, &v.Host, &v.Port, []slot{
			{"dn", &v.DN}, {"attributes", &v.Attributes}, {"scope", &v.Scope},
			{"filter", &v.Filter}, {"extensions", &v.Extensions},
		}}
	case scheme.MessagePart:
		return binding{view: &v, slots: []slot{{"message_id", &v.MessageID}, {"content_id", &v.ContentID}}}
	case scheme.Data:
		return binding{view: &v, slots: []slot{
			{"media_type", &v.MediaType}, {"parameters", &v.Parameters}, {"base64", &v.Base64},
			{"size", int64(len(v.Bytes))}, {"text", &v.Bytes},
		}}
	}
	return binding{}
}

// blankView returns a scheme's view with no field set, or nil if it has no
// fields. Schemes that share a view share its fields' names.
func blankView(name string) scheme.View {
	switch name {
	case "http", "https":
		return scheme.HTTP{Secure: name == "https"}
	case "ftp", "ftps":
		return scheme.FTP{Secure: name == "ftps"}
	case "file":
		return scheme.File{}
	case "gopher", "gophers":
		return scheme.Gopher{Secure: name == "gophers"}
	case "gemini":
		return scheme.Gemini{}
	case "mailto":
		return scheme.Mailto{}
	case "news", "nntp":
		return scheme.News{NNTP: name == "nntp"}
	case "finger":
		return scheme.Finger{}
	case "whois":
		return scheme.Whois{}
	case "wais":
		return scheme.WAIS{}
	case "prospero":
		return scheme.Prospero{}
	case "z39.50r", "z39.50s", "z3950":
		return scheme.Z3950{Session: name == "z39.50s"}
	case "ldap":
		return scheme.LDAP{}
	case "cid", "mid":
		return scheme.MessagePart{}
	case "data":
		return scheme.Data{}
	}
	return nil
}

func (s slot) value() any {
	switch at := s.at.(type) {
	case *string:
		return *at
	case *byte:
		return string([]byte{*at})
	case *bool:
		return *at
	case *int64:
		return *at
	case *[]string:
		return *at
	case *map[string]string:
		return *at
	case *[]scheme.Field:
		pairs := map[string]string{}
		for _, f := range *at {
			pairs[f.Name] = f.Value
		}
		return pairs
	case *[]byte:
		if !utf8.Valid(*at) {
			return ""
		}
		return string(*at)
	}
	return s.at
}

// isKeyed reports whether the field is a set of names with values.
func (s slot) isKeyed() bool {
	_, ok := s.value().(map[string]string)
	return ok
}

// set reads text as [Field.String] writes it. In a keyed field it sets one key.
// Empty text removes the value.
func (s slot) set(key, text string) (err error) {
	switch at := s.at.(type) {
	case *string:
		*at = text
	case *[]byte:
		*at = []byte(text)
	case *byte:
		if len(text) != 1 {
			return fmt.Errorf("%s is one character, not %q", s.name, text)
		}
		*at = text[0]
	case *bool:
		if *at, err = strconv.ParseBool(text); err != nil && text != "" {
			return fmt.Errorf("%s is true or false, not %q", s.name, text)
		}
	case *int64:
		if *at, err = strconv.ParseInt(text, 10, 64); err != nil && text != "" {
			return fmt.Errorf("%s is a number, not %q", s.name, text)
		}
	case *[]string:
		*at = splitList(text, separator(s.name))
	case *map[string]string:
		pairs := map[string]string{}
		maps.Copy(pairs, *at)
		key = strings.ToLower(key)
		if text == "" {
			delete(pairs, key)
		} else {
			pairs[key] = text
		}
		*at = pairs
	case *[]scheme.Field:
		*at = slices.DeleteFunc(*at, func(f scheme.Field) bool { return strings.EqualFold(f.Name, key) })
		if text != "" {
			*at = append(*at, scheme.Field{Name: key, Value: text})
		}
	default:
		return fmt.Errorf("%s follows from the other fields, and cannot be set", s.name)
	}
	return nil
}

// splitList keeps a leading separator in the first item, which is how an FTP
// directory is made absolute, and drops a trailing one.
func splitList(text, separator string) []string {
	if text == "" {
		return nil
	}
	items := strings.Split(strings.TrimSuffix(text[1:], separator), separator)
	items[0] = text[:1] + items[0]
	return items
}
