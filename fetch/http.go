package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/internal/wire/tap"
	"github.com/wend/wend/weburl"
)

const defaultUserAgent = "wend (+https://github.com/wend/wend)"

// An httpRequest is a request as it goes on the wire, in any version of HTTP.
type httpRequest struct {
	method, target string
	fields         []http1.Field
	body           string
	login          httpLogin
	own            []http1.Field // if it is recorded: the fields before any login or header of the user's
	userCookies    []string      // the pairs in the Cookie field from Client.Header, sent or not
}

// sendHTTP serves http and https, and any scheme that has a gateway.
func (c *Client) sendHTTP(ctx context.Context, req Request, via weburl.URL) (*Response, error) {
	u := req.URL
	if req.plan.whole {
		req = Request{URL: u, Header: req.Header, Uncompressed: true, Once: req.Once, plan: req.plan}
	}
	way, sent := routeTo(u, via), time.Now()
	record := tap.From(ctx).Record
	wire, err := c.newHTTPRequest(req, way, record != nil)
	if err != nil {
		return nil, err
	}
	head, body, err := c.roundTripAnyVersion(ctx, way, req, wire)
	if err != nil {
		return nil, err
	}
	if lines := head.Header["Set-Cookie"]; lines != nil && c.usesCookies(u) && !c.jar().forgotSince(u, sent) {
		c.jar().store(u, lines, wire.userCookies, time.Now())
	}
	if err := c.reviewLogin(req, wire, head); err != nil {
		body.Close()
		return nil, err
	}
	resp, err := newHTTPResponse(u, head)
	if err != nil {
		body.Close()
		return nil, err
	}
	if req.Offset > 0 && !applyContentRange(resp, req) {
		body.Close()
		req.plan.whole = true
		return nil, &repeatError{"the server cannot resume the transfer", req.plan}
	}
	if resp.Code == http.StatusRequestedRangeNotSatisfiable && resp.Status == OK {
		return resp, body.Close()
	}
	if record != nil {
		body = record(describeExchange(req, wire, head), body)
	}
	resp.Body = body
	if err := c.decode(resp, req); err != nil {
		body.Close()
		return nil, err
	}
	return resp, nil
}

func (c *Client) newHTTPRequest(req Request, way route, recorded bool) (httpRequest, error) {
	u := req.URL
	wire := httpRequest{method: req.method(), target: u.RequestTarget(), fields: make([]http1.Field, 0, 6), body: req.Body}
	wire.add("Host", cmp.Or(u.Host(), way.proxy.Host()))
	wire.add("User-Agent", cmp.Or(c.UserAgent, defaultUserAgent))
	wire.add("Accept", acceptFor(req))
	switch {
	case req.Uncompressed || req.Offset > 0:
		wire.add("Accept-Encoding", "identity")
	case recorded:
		wire.add("Accept-Encoding", archivedCodings)
	default:
		wire.add("Accept-Encoding", acceptedCodings)
	}
	if req.Offset > 0 {
		wire.add("Range", "bytes="+strconv.FormatInt(req.Offset, 10)+"-")
		wire.add("If-Range", rangeValidator(req))
	} else {
		wire.add("If-None-Match", req.ETag)
		wire.add("If-Modified-Since", req.LastModified)
	}
	if recorded {
		wire.own = slices.Clone(wire.fields)
	}
	wire.login = c.loginFor(req)
	wire.add("Authorization", wire.login.field.Value)
	if way.isGateway() {
		// The opaque path of a URL such as news:a b may hold spaces.
		wire.target = strings.ReplaceAll(u.WithoutCredentials().WithoutFragment().String(), " ", "%20")
		wire.fields = appendProxyLogin(wire.fields, way.proxy)
	}
	if c.Header != nil {
		wire.override(c.Header(u))
	}
	var cookies string
	if c.usesCookies(u) {
		cookies = wire.reconcileCookies(c.jar().matching(u, time.Now()))
	}
	if req.Header != nil {
		wire.override(*req.Header)
	}
	wire.addContentLength()
	wire.addCookies(cookies)
	for _, f := range wire.fields {
		if !httpguts.ValidHeaderFieldName(f.Name) || !httpguts.ValidHeaderFieldValue(f.Value) {
			return wire, failure(ErrInvalidURL, "the header %q holds a character that cannot be sent", f.Name)
		}
	}
	return wire, nil
}

// acceptFor returns an Accept field that takes anything. Some servers give a page
// only to those who name HTML, as browsers do, and some give a page about an
// image to those who prefer it.
func acceptFor(req Request) string {
	switch {
	case !req.isRetrieval():
		return "*/*"
	case strings.HasPrefix(format.ByName(req.URL.Path()), "image/"):
		return "image/*,text/html;q=0.9,*/*;q=0.8"
	}
	return "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
}

// add appends a field unless its value is empty.
func (r *httpRequest) add(name, value string) {
	if value != "" {
		r.fields = append(r.fields, http1.Field{Name: name, Value: value})
	}
}

// override replaces fields by name. It skips those that say where the body ends,
// since a wrong one would let a server read the body as another request.
func (r *httpRequest) override(extra http.Header) {
	if len(extra) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		if strings.EqualFold(name, "Content-Length") || strings.EqualFold(name, "Transfer-Encoding") {
			continue
		}
		r.fields = slices.DeleteFunc(r.fields, func(f http1.Field) bool { return strings.EqualFold(f.Name, name) })
		for _, value := range extra[name] {
			r.fields = append(r.fields, http1.Field{Name: name, Value: value})
		}
	}
}

// addContentLength states the body's length, and a length of zero for the
// methods that usually have a body (RFC 9110, section 8.6).
func (r *httpRequest) addContentLength() {
	if r.body != "" || r.method == http.MethodPost || r.method == http.MethodPut || r.method == http.MethodPatch {
		r.add("Content-Length", strconv.Itoa(len(r.body)))
	}
}

// rangeValidator returns the value of If-Range, which cannot be a weak ETag
// (RFC 9110, section 13.1.5).
func rangeValidator(req Request) string {
	if req.ETag == "" || strings.HasPrefix(req.ETag, "W/") {
		return req.LastModified
	}
	return req.ETag
}

// applyContentRange sets resp.Offset from the answer to a request with an Offset. It
// returns false if the answer is not the rest of the same resource, which must
// then be asked for whole.
func applyContentRange(resp *Response, req Request) bool {
	if resp.Code != http.StatusPartialContent && resp.Code != http.StatusRequestedRangeNotSatisfiable {
		return true
	}
	// Not every server that knows Range knows If-Range.
	differs := func(a, b string) bool { return a != "" && b != "" && a != b }
	if differs(req.ETag, resp.ETag) || differs(req.LastModified, resp.LastModified) {
		return false
	}
	contentRange := first(resp.Header, "Content-Range")
	var from, to, total int64
	if resp.Code == http.StatusRequestedRangeNotSatisfiable {
		_, err := fmt.Sscanf(contentRange, "bytes */%d", &total)
		if err != nil || total != req.Offset {
			return false
		}
		resp.Status = OK
		resp.Offset = total
		resp.Size = 0 // The caller has the whole resource already.
		return true
	}
	_, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &from, &to, &total)
	if err != nil || from < 0 || from > req.Offset || to != total-1 || resp.Size >= 0 && resp.Size != total-from ||
		len(contentCodings(resp.Header)) > 0 {
		return false
	}
	resp.Offset, resp.Size = from, total-from
	return true
}

// first is Header.Get for a name in canonical form.
func first(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func newHTTPResponse(u weburl.URL, head http1.Head) (*Response, error) {
	resp := &Response{
		URL:          u,
		Status:       httpStatus(head.Code),
		Code:         head.Code,
		Message:      cmp.Or(head.Reason, http.StatusText(head.Code)),
		Size:         head.Length,
		ETag:         validator(head.Header, "Etag"),
		LastModified: validator(head.Header, "Last-Modified"),
		RetryAfter:   retryAfter(head.Header),
		Proto:        head.Proto,
		Header:       head.Header,
		Certificate:  head.Certificate,
	}
	resp.MediaType, resp.Charset = format.Split(strings.Join(head.Header["Content-Type"], ","))
	if resp.Status != Redirect {
		return resp, nil
	}
	location := first(head.Header, "Location")
	if location == "" {
		resp.Status = Refused
		return resp, nil
	}
	var err error
	if resp.Location, err = u.Resolve(escapeInvalidUTF8(location)); err != nil {
		return nil, failure(ErrProtocol, "redirect to an invalid URL")
	}
	resp.Permanent = head.Code == http.StatusMovedPermanently || head.Code == http.StatusPermanentRedirect
	return resp, nil
}

// validator returns a field that can be sent back, or "".
func validator(header http.Header, name string) string {
	if value := first(header, name); len(value) <= 1024 && httpguts.ValidHeaderFieldValue(value) {
		return value
	}
	return ""
}

func httpStatus(code int) Status {
	switch code {
	case 300, 301, 302, 303, 307, 308:
		return Redirect
	case 304:
		return NotModified
	case 401, 403, 407:
		return Denied
	case 404, 410:
		return NotFound
	case 429, 503:
		return Busy
	case 408, 425:
		return Failed
	}
	switch code / 100 {
	case 2:
		return OK
	case 5:
		return Failed
	}
	return Refused
}

// escapeInvalidUTF8 keeps the bytes of a Location in a legacy encoding, which
// the URL parser would replace.
func escapeInvalidUTF8(location string) string {
	if strings.ToValidUTF8(location, "") == location {
		return location
	}
	var escaped strings.Builder
	for _, b := range []byte(location) {
		if b < 0x80 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

// retryAfter reads a number of seconds, or a date by the server's own clock.
func retryAfter(header http.Header) time.Duration {
	value := first(header, "Retry-After")
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(first(header, "Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0)
}

// readCloser joins a reader to what it reads from.
type readCloser struct {
	io.Reader
	io.Closer
}
