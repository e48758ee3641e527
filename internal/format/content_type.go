package format

import "strings"

// Split returns a media type and its charset, in lower case. Either is "" if it
// is missing. Unlike mime.ParseMediaType, it is not put off by a malformed
// parameter, and takes the first of several values that a proxy has joined.
func Split(contentType string) (mediaType, charset string) {
	mediaType, parameters, _ := strings.Cut(contentType, ";")
	mediaType, _, _ = strings.Cut(mediaType, ",")
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	if !strings.Contains(mediaType, "/") {
		mediaType = ""
	}
	for parameter := range strings.SplitSeq(parameters, ";") {
		if name, value, _ := strings.Cut(parameter, "="); strings.EqualFold(strings.TrimSpace(name), "charset") {
			value, _, _ = strings.Cut(value, ",")
			return mediaType, strings.ToLower(strings.Trim(value, "\"' \t"))
		}
	}
	return mediaType, ""
}
