package policy

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/store"
)

// ErrorReason words a failure to fetch for a page's reason.
func ErrorReason(err error) string {
	if e, ok := errors.AsType[*fetch.Error](err); ok {
		err = e.Err
	}
	return ShortText(err.Error())
}

// ResponseReason words a server's answer for a page's reason.
func ResponseReason(resp *fetch.Response) string {
	words := resp.Message
	if resp.Header != nil {
		// Servers word one code in many ways, and reports group by reason.
		words = cmp.Or(http.StatusText(resp.Code), words)
	}
	words, _, _ = strings.Cut(cmp.Or(words, resp.Status.String()), "\n")
	if resp.Code != 0 {
		words = strconv.Itoa(resp.Code) + " " + words
	}
	return ShortText(words)
}

// ShortText makes a stranger's text fit to be stored as a reason or a type.
func ShortText(s string) string { return store.Text(strings.TrimSpace(s[:min(len(s), 200)])) }
