package scheme

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// Data is a data URL (RFC 2397), read as the WHATWG Fetch Standard reads it.
type Data struct {
	MediaType  string  // in lower case, without parameters; "text/plain" by default
	Parameters []Field // names in lower case
	Base64     bool    // how the URL spells Bytes
	Bytes      []byte
}

const asciiSpace = " \t\n\f\r"

// ReadData reads a data URL. A media type that is missing or malformed counts
// as text/plain;charset=US-ASCII.
func ReadData(u weburl.URL) (Data, error) {
	if err := checkScheme(u, "data"); err != nil {
		return Data{}, err
	}
	header, payload, ok := strings.Cut(u.WithoutFragment().String()[len("data:"):], ",")
	if !ok {
		return Data{}, errors.New("the comma before the data is missing")
	}
	header = strings.Trim(header, asciiSpace)
	payload = weburl.Unescape(payload)
	v := Data{Bytes: []byte(payload)}
	if at := strings.LastIndexByte(header, ';'); at >= 0 && lowerASCII(strings.TrimLeft(header[at+1:], " ")) == "base64" {
		header = header[:at]
		v.Base64 = true
		v.Bytes, ok = forgivingBase64(payload)
		if !ok {
			return Data{}, errors.New("the data is not valid base64")
		}
	}
	if strings.HasPrefix(header, ";") {
		header = "text/plain" + header
	}
	v.MediaType, v.Parameters = parseMediaType(header)
	if v.MediaType == "" {
		v.MediaType, v.Parameters = "text/plain", []Field{{"charset", "US-ASCII"}}
	}
	return v, nil
}

// forgivingBase64 ignores white space, and does not insist on padding.
func forgivingBase64(s string) ([]byte, bool) {
	text := slices.DeleteFunc([]byte(s), func(c byte) bool { return strings.IndexByte(asciiSpace, c) >= 0 })
	encoding := base64.RawStdEncoding
	if len(text)%4 == 0 {
		encoding = base64.StdEncoding
	}
	decoded, err := encoding.AppendDecode([]byte{}, text)
	return decoded, err == nil
}

// parseMediaType follows the MIME Sniffing Standard, which skips a bad
// parameter where package mime rejects the whole. It returns "" on failure.
func parseMediaType(s string) (essence string, parameters []Field) {
	essence, s, _ = strings.Cut(s, ";")
	essence = lowerASCII(strings.TrimRight(essence, " "))
	if major, minor, _ := strings.Cut(essence, "/"); !isToken(major) || !isToken(minor) {
		return "", nil
	}
	seen := map[string]bool{}
	for s != "" {
		end := strings.IndexAny(s, ";=")
		if end < 0 {
			break
		}
		name := lowerASCII(strings.TrimLeft(s[:end], " "))
		hasValue := s[end] == '='
		s = s[end+1:]
		if !hasValue {
			continue
		}
		var value string
		if strings.HasPrefix(s, `"`) {
			value, s = cutQuoted(s)
			_, s, _ = strings.Cut(s, ";")
		} else {
			value, s, _ = strings.Cut(s, ";")
			value = strings.TrimRight(value, " ")
			hasValue = value != ""
		}
		if hasValue && isToken(name) && !seen[name] {
			parameters = append(parameters, Field{name, value})
			seen[name] = true
		}
	}
	return essence, parameters
}

func cutQuoted(s string) (value, rest string) {
	var b []byte
	for i := 1; i < len(s); i++ {
		if s[i] == '"' {
			return string(b), s[i+1:]
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		b = append(b, s[i])
	}
	return string(b), ""
}

func isToken(s string) bool { return s != "" && escape(s, "!#$%&'*+^`|") == s }

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// ContentType returns the media type with its parameters.
func (v Data) ContentType() string {
	var b strings.Builder
	b.WriteString(v.MediaType)
	for _, p := range v.Parameters {
		if !isToken(p.Value) {
			p.Value = `"` + quoter.Replace(p.Value) + `"`
		}
		b.WriteString(";" + p.Name + "=" + p.Value)
	}
	return b.String()
}

// Charset returns the charset parameter, or "".
func (v Data) Charset() string {
	for _, p := range v.Parameters {
		if p.Name == "charset" {
			return p.Value
		}
	}
	return ""
}

// URL builds the URL. The media type is not percent-decoded by readers, so a
// parameter cannot hold a comma, a "#" or anything but ASCII.
func (v Data) URL() (weburl.URL, error) {
	payload := "," + escape(string(v.Bytes), plainInPath)
	if v.Base64 {
		payload = ";base64," + base64.StdEncoding.EncodeToString(v.Bytes)
	}
	if v.MediaType == "" && len(v.Parameters) > 0 {
		v.MediaType = "text/plain"
	}
	header := v.ContentType()
	u, err := weburl.Parse("data:" + header + payload)
	essence, parameters := parseMediaType(header)
	readsBack := (essence != "" || v.MediaType == "") && slices.EqualFunc(parameters, v.Parameters, func(read, given Field) bool {
		return read == Field{lowerASCII(given.Name), given.Value}
	})
	if err != nil || !readsBack || u.RequestTarget() != header+payload || strings.Contains(header, ",") {
		return weburl.URL{}, fmt.Errorf("the media type %q cannot be written in a data URL", header)
	}
	return u, nil
}

// normalizeData leaves the media type alone, since readers do not decode it.
func normalizeData(path, query string) (string, string) {
	header, payload, ok := strings.Cut(path, ",")
	if !ok {
		return path, query
	}
	return header + "," + normalEscapes(payload, isUnreserved), normalEscapes(query, isUnreserved)
}
