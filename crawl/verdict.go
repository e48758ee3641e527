package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/store"
)

// maxWait is the longest Retry-After or Crawl-delay that is waited for.
const maxWait = time.Minute

// A verdict is a state and the reason for it.
type verdict struct {
	state  store.State
	reason string
}

func errorReason(err error) string {
	if e, ok := errors.AsType[*fetch.Error](err); ok {
		err = e.Err
	}
	return shortText(err.Error())
}

func responseReason(resp *fetch.Response) string {
	words := resp.Message
	if resp.Header != nil {
		// Servers word one code in many ways, and reports group by reason.
		words = cmp.Or(http.StatusText(resp.Code), words)
	}
	words, _, _ = strings.Cut(cmp.Or(words, resp.Status.String()), "\n")
	if resp.Code != 0 {
		words = strconv.Itoa(resp.Code) + " " + words
	}
	return shortText(words)
}

func shortText(s string) string { return store.Text(strings.TrimSpace(s[:min(len(s), 200)])) }

// errorVerdict judges a URL that gave no answer, or not the whole of one.
func errorVerdict(err error) verdict {
	switch {
	case errors.Is(err, fetch.ErrForbiddenAddress):
		return verdict{store.Blocked, errorReason(err) + " (--allow-private)"}
	case errors.Is(err, fetch.ErrUnsupported):
		return verdict{store.Unverified, errorReason(err)}
	case errors.Is(err, errCrowded):
		return verdict{store.Unverified, err.Error()}
	}
	return verdict{store.Broken, errorReason(err)}
}

// isTransient reports whether trying again may help. A timeout is not tried
// again, so that one URL never takes much longer than the timeout.
func isTransient(err error) bool {
	return errors.Is(err, errCrowded) ||
		!errors.Is(err, fetch.ErrTimeout) && (errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, fetch.ErrTruncated))
}

// isSilence reports whether an error is what a dead host or network would cause.
func isSilence(err error) bool {
	return errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, fetch.ErrTimeout) || errors.Is(err, fetch.ErrTruncated)
}

// refusalVerdict judges a server's last refusal. Only a host of the crawl's own
// is believed when it turns a robot away.
func refusalVerdict(resp *fetch.Response, ownHost bool) verdict {
	const linkedInWall = 999
	v := verdict{store.Broken, responseReason(resp)}
	switch {
	case resp.Status == fetch.Busy && resp.RetryAfter > maxWait:
		v = verdict{store.Unverified, fmt.Sprintf("%s, with a Retry-After over %v", v.reason, maxWait)}
	case resp.Status == fetch.Busy && (resp.Code != http.StatusServiceUnavailable || resp.RetryAfter > 0 || !ownHost),
		!ownHost && (resp.Status == fetch.Denied || resp.Code == linkedInWall):
		v.state = store.Unverified
	}
	return v
}
