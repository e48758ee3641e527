package urlpart

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// commonParts can be read from a URL of any scheme.
var commonParts = map[string]func(weburl.URL) string{
	"url":        weburl.URL.String,
	"normalized": func(u weburl.URL) string { return scheme.Normalize(u).String() },
	"origin":     weburl.URL.Origin,
	"scheme":     weburl.URL.Scheme,
	"user":       weburl.URL.Username,
	"password":   weburl.URL.Password,
	"host":       weburl.URL.Hostname,
	"port":       port,
	"path":       weburl.URL.Path,
	"query":      weburl.URL.Query,
	"fragment":   weburl.URL.Fragment,
}

func port(u weburl.URL) string {
	if _, written := u.Port(); !written && scheme.Port(u) == 0 {
		return ""
	}
	return strconv.Itoa(scheme.Port(u))
}

// A fieldName is SCHEME.FIELD or SCHEME.FIELD.KEY, taken apart.
type fieldName struct {
	scheme string
	index  int // of the slot
	key    string
}

// parseFieldName also returns the field's slot in a blank view. The parts are
// those that the caller takes besides fields.
func parseFieldName(name, parts string) (fieldName, slot, error) {
	// The names of the Z39.50 schemes have a dot of their own.
	skip := 0
	if strings.HasPrefix(name, "z39.") {
		skip = len("z39.")
	}
	prefix, rest, _ := strings.Cut(name[skip:], ".")
	prefix = name[:skip] + prefix
	field, key, hasKey := strings.Cut(rest, ".")
	slots := bind(blankView(prefix)).slots
	if len(slots) == 0 {
		return fieldName{}, slot{}, fmt.Errorf("%q is not a part of a URL: use %s, or a scheme's field such as gopher.selector", name, parts)
	}
	var known []string
	for i, s := range slots {
		if s.name == field && (!hasKey || s.isKeyed()) {
			return fieldName{prefix, i, key}, s, nil
		}
		known = append(known, s.name)
	}
	return fieldName{}, slot{}, fmt.Errorf("%s has no field %q, only %s", prefix, rest, strings.Join(known, ", "))
}

func (n fieldName) appliesTo(schemeName string) bool {
	return reflect.TypeOf(blankView(n.scheme)) == reflect.TypeOf(blankView(schemeName))
}

// get returns "" for a URL that does not have the field.
func (n fieldName) get(u weburl.URL) string {
	if !n.appliesTo(u.Scheme()) {
		return ""
	}
	view, err := scheme.Read(u)
	if err != nil {
		return ""
	}
	s := bind(view).slots[n.index]
	if n.key == "" {
		return Field{s.name, s.value()}.String()
	}
	for name, value := range s.value().(map[string]string) {
		if strings.EqualFold(name, n.key) {
			return value
		}
	}
	return ""
}
