package scheme

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// Mailto is a mailto URL (RFC 6068).
type Mailto struct {
	To      []string          // "to=" adds to these; there may be none
	Headers map[string]string // by name in lower case; a repeated one is joined with ", "
	Body    string
}

// ReadMailto reads a mailto URL. A "+" is a plus sign, not a space. It fails
// for an address that lacks a local part or a domain.
func ReadMailto(u weburl.URL) (Mailto, error) {
	if err := checkScheme(u, "mailto"); err != nil {
		return Mailto{}, err
	}
	if !u.HasOpaquePath() {
		return Mailto{}, errors.New(`the address follows "mailto:" with no slashes`)
	}
	v := Mailto{To: splitAddresses(weburl.Unescape(u.Path()))}
	values := map[string][]string{}
	for name, value := range u.Params() {
		name = lowerASCII(name)
		values[name] = append(values[name], value)
	}
	for name, list := range values {
		list = slices.DeleteFunc(list, func(value string) bool { return value == "" })
		switch name {
		case "":
		case "to":
			for _, addresses := range list {
				v.To = append(v.To, splitAddresses(addresses)...)
			}
		case "body":
			v.Body = strings.Join(list, "\r\n")
		default:
			if v.Headers == nil {
				v.Headers = map[string]string{}
			}
			v.Headers[name] = strings.Join(list, ", ")
		}
	}
	for _, address := range v.To {
		if err := checkAddress(address); err != nil {
			return Mailto{}, err
		}
	}
	return v, nil
}

// splitAddresses splits at the commas that are not in a quoted string.
func splitAddresses(list string) (addresses []string) {
	start, quoted := 0, false
	add := func(end int) {
		if address := strings.Trim(list[start:end], " "); address != "" {
			addresses = append(addresses, address)
		}
		start = end + 1
	}
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			add(i)
		}
	}
	add(len(list))
	return addresses
}

func checkAddress(address string) error {
	// An unclosed quotation would swallow the addresses that follow it.
	alone := slices.Equal(splitAddresses(address+",next"), []string{address, "next"})
	if at := strings.LastIndexByte(address, '@'); at < 1 || at == len(address)-1 || !alone {
		return fmt.Errorf("%q is not a mail address", address)
	}
	return nil
}

// URL builds the URL, with the headers in order of name and the body last.
func (v Mailto) URL() (weburl.URL, error) {
	const plain = "!$'()*:@"
	for _, address := range v.To {
		if err := checkAddress(address); err != nil {
			return weburl.URL{}, err
		}
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(v.Headers)) {
		if name == "" {
			return weburl.URL{}, errors.New("a header has no name")
		}
		fields = append(fields, escape(name, "")+"="+escape(v.Headers[name], plain+","))
	}
	if v.Body != "" {
		fields = append(fields, "body="+escape(v.Body, plain+","))
	}
	u, err := weburl.Parse("mailto:" + joinList(v.To, ",", plain+"+"))
	return u.WithQuery(strings.Join(fields, "&")), err
}

// normalizeMailto puts domains and header names in lower case. A local part
// keeps its case, which only its own mail server may ignore.
func normalizeMailto(s urlParts) urlParts {
	addresses := strings.Split(s.path, ",")
	quoted := strings.Contains(weburl.Unescape(s.path), `"`)
	for i, address := range addresses {
		// A quotation mark may mean that the comma or the "@" is in a local part.
		if at := strings.LastIndexByte(address, '@'); at >= 0 && !quoted {
			addresses[i] = address[:at+1] + normalMailDomain(address[at+1:])
		}
	}
	if at := strings.LastIndexByte(s.path, '@'); at >= 0 && quoted {
		addresses = []string{s.path[:at+1] + normalMailDomain(s.path[at+1:])}
	}
	fields := strings.Split(s.query, "&")
	for i, field := range fields {
		if name, value, ok := strings.Cut(field, "="); ok && !strings.Contains(name, "%") {
			fields[i] = lowerASCII(name) + "=" + value
		}
	}
	s.path, s.query = strings.Join(addresses, ","), strings.Join(fields, "&")
	return s
}

func normalMailDomain(escaped string) string {
	domain, ok := normalHost(escaped)
	if !ok || escape(domain, "") != domain {
		return escaped
	}
	return domain
}

// lowerASCII is strings.ToLower for text that need not be UTF-8.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c | 0x20
		}
	}
	return string(b)
}

// MessagePart is a cid or mid URL (RFC 2392). The identifiers lack the angle
// brackets that they have in a message's header.
type MessagePart struct {
	MessageID string // empty in a cid URL
	ContentID string // optional in a mid URL
}

var errNoIdentifier = errors.New("the identifier is missing")

// ReadMessagePart reads a cid or mid URL.
func ReadMessagePart(u weburl.URL) (MessagePart, error) {
	if err := checkScheme(u, "cid", "mid"); err != nil {
		return MessagePart{}, err
	}
	message, content := "", u.RequestTarget()
	if u.Scheme() == "mid" {
		message, content, _ = strings.Cut(content, "/")
	}
	if !u.HasOpaquePath() || u.Path() == "" {
		return MessagePart{}, errNoIdentifier
	}
	return MessagePart{weburl.Unescape(message), weburl.Unescape(content)}, nil
}

// URL builds a mid URL, or a cid URL if there is no MessageID.
func (v MessagePart) URL() (weburl.URL, error) {
	message, content := escape(v.MessageID, plainInName), escape(v.ContentID, plainInName)
	switch {
	case message == "" && content == "":
		return weburl.URL{}, errNoIdentifier
	case message == "":
		return weburl.Parse("cid:" + content)
	case content == "":
		return weburl.Parse("mid:" + message)
	}
	return weburl.Parse("mid:" + message + "/" + content)
}
