package check

import (
	"strconv"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// findsInPDF reads a fragment as RFC 8118 does. Of its parameters, only pages
// and named destinations can be missing.
func findsInPDF(fragment string, has func(anchor string) bool) bool {
	for parameter := range strings.SplitSeq(fragment, "&") {
		key, value, isPair := strings.Cut(parameter, "=")
		if !isPair {
			key, value = "", key
		}
		key, value = strings.ToLower(key), weburl.Unescape(value)
		number, err := strconv.Atoi(value)
		isPage, isName := err == nil && has("page="+strconv.Itoa(number)), value == "" || has(value)
		if key == "page" && !isPage || key == "nameddest" && !isName || key == "" && !isPage && !isName {
			return false
		}
	}
	return true
}

// findsInDocument reports whether a PDF file or a book has what a fragment names.
func findsInDocument(mediaType, fragment string, has func(anchor string) bool) bool {
	if mediaType == format.PDF {
		return findsInPDF(fragment, has)
	}
	return has(weburl.Unescape(fragment)) || strings.HasPrefix(fragment, "epubcfi(")
}
