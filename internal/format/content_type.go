package format

import (
	"iter"
	"strings"
	"unicode"
)

// Split returns a media type and its charset, in lower case. Either is "" if it
// is missing. Unlike mime.ParseMediaType, it reads as browsers do: it is not put
// off by a malformed parameter, and takes the last of several types that commas
// join (Fetch, "extract a MIME type"). A type that only says that the sender does
// not know is missing (MIME Sniffing, section 7).
func Split(contentType string) (mediaType, charset string) {
	inherited := false // The charset is from an earlier mention of the same type.
	for separator, part := range contentTypeParts(contentType) {
		if named := leadingType(part); separator == ',' && named != "" {
			if named != mediaType {
				charset = ""
			}
			mediaType, inherited = named, true
			continue
		}
		name, value, _ := strings.Cut(part, "=")
		if (charset == "" || inherited) && strings.EqualFold(strings.TrimSpace(name), "charset") {
			if end := strings.IndexAny(value, ",;"); end >= 0 { // No charset has these in its name.
				value = value[:end]
			}
			charset, inherited = strings.ToLower(strings.Trim(value, "\"' \t")), false
		}
	}
	if mediaType == "unknown/unknown" || mediaType == "application/unknown" {
		mediaType = ""
	}
	return mediaType, charset
}

// leadingType returns the media type that text starts with, or "". White space
// or a comment ends it.
func leadingType(text string) string {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, endsType); end >= 0 {
		text = text[:end]
	}
	major, minor, _ := strings.Cut(text, "/")
	if major == "" || minor == "" || text == "*/*" || strings.ContainsAny(major, `="`) {
		return ""
	}
	return strings.ToLower(text)
}

func endsType(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("(,;", r) }

// contentTypeParts splits at the commas and semicolons outside quotes, and gives
// each part with the one before it. The first part counts as following a comma.
func contentTypeParts(text string) iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		separator, start, quoted := byte(','), 0, false
		for i := 0; i < len(text); i++ {
			switch b := text[i]; {
			case b == '"':
				quoted = !quoted
			case b == '\\' && quoted:
				i++
			case (b == ',' || b == ';') && !quoted:
				if !yield(separator, text[start:i]) {
					return
				}
				separator, start = b, i+1
			}
		}
		yield(separator, text[start:])
	}
}

// Join reverses Split. The charset may be empty.
func Join(mediaType, charset string) string {
	if charset == "" {
		return mediaType
	}
	return mediaType + "; charset=" + charset
}
