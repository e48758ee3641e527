package fetch

import (
	"crypto/x509"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/wend/wend/weburl"
)

// A Response is a server's answer, which may be a refusal.
type Response struct {
	URL     weburl.URL // what was asked for; after redirects, the last URL
	Status  Status
	Code    int    // the protocol's own code, or 0 if it has none
	Message string // the server's own words; for NeedsInput, the prompt

	MediaType string // in lower case and without parameters; empty if unknown
	Charset   string // in lower case; empty if none was declared
	Size      int64  // of Body, or for a Head request of the resource; -1 if unknown
	Offset    int64  // where in the resource Body starts

	Location  weburl.URL // where a Redirect leads
	Permanent bool       // the redirect is meant to last

	ETag, LastModified string        // validators for a later Request
	RetryAfter         time.Duration // how long the server asks to be left alone

	Proto  string      // such as "HTTP/1.1" or "HTTP/2"; HTTP only
	Header http.Header // as received; HTTP only
	// Certificate is the server's own, for HTTPS only. Responses share it, so it must not be changed.
	Certificate *x509.Certificate

	// Body is never nil, and has no content coding. A transfer that is cut
	// short ends in an [*Error]. Closing it before its end is cheap. It is for
	// one goroutine at a time: cancel the context to interrupt a Read.
	Body io.ReadCloser
}

// A Status is the meaning of an answer, in terms that hold for every protocol.
type Status uint8

// The zero Status is none of these.
const (
	OK          Status = iota + 1
	Redirect           // the resource is at Location
	NotModified        // the request's validators still hold
	NeedsInput         // ask again with a query: Gemini 1x, a Gopher search
	NotFound           // HTTP 404 and 410, FTP 550, Gemini 51
	Denied             // credentials are missing or wrong: HTTP 401 and 403, FTP 530
	Busy               // come back later: HTTP 429 and 503, FTP 421, Gemini 44
	Failed             // any other temporary failure: HTTP 5xx, FTP 4xx
	Refused            // any other permanent failure
)

// String returns the status in lower-case words, such as "not found".
func (s Status) String() string {
	names := [...]string{
		OK: "ok", Redirect: "redirect", NotModified: "not modified", NeedsInput: "needs input",
		NotFound: "not found", Denied: "denied", Busy: "busy", Failed: "failed", Refused: "refused",
	}
	if s == 0 || int(s) >= len(names) {
		return "status " + strconv.Itoa(int(s))
	}
	return names[s]
}
