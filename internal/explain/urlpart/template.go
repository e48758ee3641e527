package urlpart

import (
	"fmt"
	"strings"

	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

// A Template is text with the names of parts in braces, such as
// "{host}\t{gopher.selector}".
type Template []func(u weburl.URL, input string) string

var templateEscapes = map[string]string{"{{": "{", "}}": "}", `\t`: "\t", `\n`: "\n", `\\`: `\`}

// ParseTemplate reads a template, and refuses a name that no URL could have.
func ParseTemplate(text string) (Template, error) {
	var t Template
	literal := func(s string) { t = append(t, func(weburl.URL, string) string { return s }) }
	for text != "" {
		if meaning, ok := templateEscapes[text[:min(2, len(text))]]; ok {
			literal(meaning)
			text = text[2:]
			continue
		}
		if text[0] != '{' {
			end := 1 + strings.IndexAny(text[1:]+"{", `{}\`)
			literal(text[:end])
			text = text[end:]
			continue
		}
		name, rest, closed := strings.Cut(text[1:], "}")
		if !closed {
			return nil, fmt.Errorf(`%q lacks its "}"; a plain brace is written "{{"`, text)
		}
		if name == "input" {
			t = append(t, func(_ weburl.URL, input string) string { return safetext.Line(input) })
		} else if get, err := getter(name); err == nil {
			t = append(t, func(u weburl.URL, _ string) string { return safetext.Line(get(u)) })
		} else {
			return nil, err
		}
		text = rest
	}
	return t, nil
}

func getter(name string) (func(weburl.URL) string, error) {
	if param, ok := strings.CutPrefix(name, "param."); ok {
		return func(u weburl.URL) string {
			value, _ := u.Param(param)
			return value
		}, nil
	}
	part, decoded := strings.CutSuffix(name, ":decoded")
	switch get := commonParts[part]; {
	case get == nil:
		field, _, err := parseFieldName(name, "input, url, normalized, origin, "+settableParts+", param.NAME")
		return field.get, err
	case !decoded:
		return get, nil
	case part == "host":
		return func(u weburl.URL) string { return weburl.DomainToUnicode(weburl.Unescape(get(u))) }, nil
	default:
		return func(u weburl.URL) string { return weburl.Unescape(get(u)) }, nil
	}
}

// Append adds the template, filled in for u, to b. A part that u lacks is empty.
// Control characters in a part are escaped, so that it cannot add a line or a
// column.
func (t Template) Append(b []byte, u weburl.URL, input string) []byte {
	for _, piece := range t {
		b = append(b, piece(u, input)...)
	}
	return b
}
