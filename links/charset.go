package links

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/text/textenc"
)

// The encodings come from x/text. Choosing one is done here, because
// x/net/html/charset looks at only the first 1024 bytes of a page, and knows
// neither XML declarations nor the @charset rule.

// lookupEncoding returns the encoding that a WHATWG label names, or nil.
func lookupEncoding(label string) encoding.Encoding {
	if label == "" {
		return nil
	}
	if strings.EqualFold(label, "utf-8") {
		return unicode.UTF8
	}
	enc, _ := htmlindex.Get(label)
	return enc
}

// declaredEncoding looks up a label that was read from the document itself,
// which therefore cannot be in UTF-16.
func declaredEncoding(label []byte) encoding.Encoding {
	if equalFold(label, "utf-8") {
		return unicode.UTF8
	}
	enc := lookupEncoding(string(label))
	if isUTF16(enc) {
		return unicode.UTF8
	}
	return enc
}

func isUTF16(enc encoding.Encoding) bool {
	return enc == unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM) ||
		enc == unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
}

// externalEncoding returns the encoding given by a byte order mark or else by the
// transport, or nil, and the body without its mark.
func externalEncoding(body []byte, charset string) (encoding.Encoding, []byte) {
	if enc, mark := textenc.Sniff(body); enc != nil {
		return enc, body[mark:]
	}
	return lookupEncoding(charset), body
}

// decode returns body as UTF-8, without copying when it is so already.
func decode(body []byte, enc encoding.Encoding) []byte {
	if enc == unicode.UTF8 || isASCIISuperset(enc) && isASCII(body) {
		return body
	}
	return textenc.Convert(body, enc)
}

func isASCIISuperset(enc encoding.Encoding) bool {
	_, err := htmlindex.Name(enc) // fails for UTF-32
	return err == nil && !isUTF16(enc) && enc != japanese.ISO2022JP && enc != encoding.Replacement
}

// decodeText decodes a format that cannot declare its own encoding.
func decodeText(body []byte, charset string) []byte {
	enc, rest := externalEncoding(body, charset)
	if enc == nil || enc == unicode.UTF8 {
		return textenc.Decode(body)
	}
	return decode(rest, enc)
}

func decodeXML(body []byte, charset string) []byte {
	if outer, _ := externalEncoding(body, charset); outer == nil {
		if enc := xmlEncoding(body); enc != nil && enc != unicode.UTF8 {
			return decode(body, enc)
		}
	}
	return decodeText(body, charset)
}

// xmlEncoding returns the encoding that an XML declaration names, or nil.
func xmlEncoding(body []byte) encoding.Encoding {
	if !hasPrefix(body, "<?xml") {
		return nil
	}
	return declaredEncoding(parameterValue(body[:indexFrom(body, 0, ">")], "encoding"))
}

// parameterValue finds name=value in s, by HTML's "algorithm for extracting a
// character encoding from a meta element". The result is a part of s.
func parameterValue(s []byte, name string) []byte {
	for i := range s {
		if !hasPrefixFold(s[i:], name) {
			continue
		}
		j := skipSpace(s, i+len(name))
		if j == len(s) || s[j] != '=' {
			continue
		}
		value := s[skipSpace(s, j+1):]
		if len(value) > 0 && (value[0] == '"' || value[0] == '\'') {
			if end := bytes.IndexByte(value[1:], value[0]); end >= 0 {
				return value[1 : 1+end]
			}
			return nil
		}
		if end := bytes.IndexAny(value, " \t\n\f\r;"); end >= 0 {
			return value[:end]
		}
		return value
	}
	return nil
}

// queryEncodingFor returns the encoding of the queries in a page, or nil for UTF-8.
func queryEncodingFor(page encoding.Encoding) encoding.Encoding {
	if page == japanese.ISO2022JP || page != unicode.UTF8 && isASCIISuperset(page) {
		return page
	}
	return nil
}

// encodeQuery escapes the query of the reference at buf[start:] in a legacy
// page's encoding, as the URL standard's query state does for special schemes.
func encodeQuery(buf []byte, start int, enc encoding.Encoding) []byte {
	ref := buf[start:]
	ref = ref[:indexFrom(ref, 0, "#")]
	query := ref[indexFrom(ref, 0, "?"):]
	if isASCII(query) && enc != japanese.ISO2022JP {
		return buf
	}
	if s := schemeOf(ref); s != nil && !hasToken(s, "http", "https", "ftp", "file") {
		return buf
	}
	fragment := bytes.Clone(buf[start+len(ref):])
	rest := string(query)
	buf = buf[:start+len(ref)-len(query)]
	encoder := enc.NewEncoder()
	for _, r := range rest {
		encoded, unmapped := encodeRune(enc, encoder, r)
		if encoded == "" {
			buf = fmt.Appendf(buf, "%%26%%23%d%%3B", unmapped)
			continue
		}
		for _, c := range []byte(encoded) {
			if c >= 0x80 || r >= 0x80 && (c <= ' ' || c == '#') {
				buf = fmt.Appendf(buf, "%%%02X", c)
			} else {
				buf = append(buf, c)
			}
		}
	}
	return append(buf, fragment...)
}

// encodeRune adds the special cases of the Encoding standard's encoders, which
// x/text lacks. It returns "" and the character to report if there is no code.
func encodeRune(enc encoding.Encoding, encoder *encoding.Encoder, r rune) (string, rune) {
	stateful := enc == japanese.ISO2022JP
	jis := stateful || enc == japanese.ShiftJIS || enc == japanese.EUCJP
	switch {
	case stateful && (r == 0x0e || r == 0x0f || r == 0x1b):
		return "", '\ufffd'
	case r == 0xe5e5 && (enc == simplifiedchinese.GB18030 || enc == simplifiedchinese.GBK):
		return "", r
	case jis && (r == '¥' || r == '‾'):
		roman := "~"
		if r == '¥' {
			roman = `\`
		}
		if stateful {
			roman = "\x1b(J" + roman + "\x1b(B"
		}
		return roman, r
	case jis && r == '\u2212':
		r = '\uff0d'
	}
	encoded, _ := encoder.String(string(r))
	return encoded, r
}
