package fetch

import (
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/weburl"
)

// A Request is a URL and how to ask for it. A protocol ignores the options
// that it has no means for, except Method. Requests can be compared with ==.
type Request struct {
	URL weburl.URL

	// Method is the HTTP method. The default is GET, and HEAD is the same as
	// Head. Any other is [ErrUnsupported] unless the URL is http or https.
	//
	// A request whose method is not idempotent, such as POST or PATCH, is sent
	// once, on a new connection, and repeated only if the server says that it
	// has not acted on it, as with a Digest challenge. After an error, the server
	// may or may not have.
	Method string

	// Header holds extra HTTP header fields, which replace those of the same
	// name from the client and from [Client.Header]. A name without values
	// removes one. Content-Length and Transfer-Encoding are ignored, because
	// Body decides them. Header may be nil, and is not changed.
	Header *http.Header

	// Body is the content to send, which may be any bytes. It needs a Method
	// other than GET and HEAD. Name its Content-Type in Header.
	Body string

	// Head only confirms that the resource exists, as cheaply as the protocol
	// allows: HTTP sends HEAD, a terminal service's port must answer, and a
	// mailto URL must be well formed.
	Head bool

	// ETag and LastModified come from an earlier response. If the resource is
	// unchanged, the status is NotModified. With an Offset they mean instead
	// that a resource that has changed is wanted from its start.
	ETag, LastModified string

	// Offset asks for the body from this byte on. The response's Offset says
	// whether the server complied. Only GET uses it.
	Offset int64

	// Uncompressed asks for the bytes as they are stored, so that their number
	// is known and a later Offset counts the same bytes. An Offset implies it.
	Uncompressed bool

	// Once lets at most one request reach the server, for a caller that paces
	// its requests. Where the client would ask again by itself, as when a kept
	// connection turns out to be closed, the error is [ErrRepeat]: send the same
	// request to the same Client again. That happens a few times at most.
	// [Client.Follow] applies it to each redirect by itself.
	Once bool

	plan repeatPlan
}

// method returns the method as it is sent. As in the Fetch standard, only the
// common methods may be written in any letter case.
func (r Request) method() string {
	switch upper := strings.ToUpper(r.Method); upper {
	case "", http.MethodGet:
		if r.Head {
			return http.MethodHead
		}
		return http.MethodGet
	case http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodOptions:
		return upper
	}
	return r.Method
}

// isRetrieval reports whether the method is GET or HEAD, which every protocol has.
func (r Request) isRetrieval() bool {
	method := r.method()
	return method == http.MethodGet || method == http.MethodHead
}

// validate refuses a request that cannot be sent as it was written. Header
// fields are checked later, together with the client's own.
func (r Request) validate() error {
	method := r.method()
	switch {
	case r.URL.IsZero():
		return failure(ErrInvalidURL, "no URL")
	case r.Method != "" && !httpguts.ValidHeaderFieldName(r.Method): // both are tokens
		return failure(ErrInvalidURL, "the method %.40q holds a character that cannot be sent", r.Method)
	case r.Head && method != http.MethodHead:
		return failure(ErrInvalidURL, "a Head request cannot have the method %s", method)
	case r.Body != "" && r.isRetrieval():
		return failure(ErrInvalidURL, "a %s request cannot have a body", method)
	case strings.EqualFold(method, http.MethodConnect):
		return failure(ErrUnsupported, "the method CONNECT is not supported")
	case !r.isRetrieval() && !isHTTP(r.URL.Scheme()):
		return failure(ErrUnsupported, "%s: URLs do not support the method %s", r.URL.Scheme(), method)
	}
	return nil
}

// isIdempotent reports whether sending a request twice has the same effect as
// sending it once (RFC 9110, section 9.2.2).
func isIdempotent(method string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete:
		return true
	}
	return false
}
