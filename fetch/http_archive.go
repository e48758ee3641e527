package fetch

import (
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/internal/wire/tap"
)

// This file is the client's side of package tap.

// archivedCodings leaves out zstd, which programs that replay archives cannot undo.
const archivedCodings = "gzip, deflate, br"

// These keep a value such as "1", or a cookie's "english", from being searched for.
const shortestSecret, shortestSecretCookie = 6, 10

// namedSecret matches a value in a form or in JSON whose name says that it is a secret.
var namedSecret = regexp.MustCompile(`(?i)(?:[cx]srf|token|passw|secret|session|nonce|api_?key)[\w-]*(?:=([^&\s]+)|"\s*:\s*"([^"]+))`)

// withoutSecrets masks them in a request's body, and keeps its length.
func withoutSecrets(body string, secrets []string) string {
	for _, m := range namedSecret.FindAllStringSubmatch(body, 100) {
		secrets = append(secrets, m[1]+m[2])
	}
	for _, s := range secrets {
		if len(s) >= shortestSecret {
			body = strings.ReplaceAll(body, s, strings.Repeat("x", len(s)))
		}
	}
	return body
}

func appendCookieValue(secrets []string, pair string) []string {
	if _, value, _ := strings.Cut(pair, "="); len(value) >= shortestSecretCookie {
		return append(secrets, strings.Trim(value, `" `))
	}
	return secrets
}

// describeExchange leaves out the user's logins, cookies and headers, the cookies
// that the server sets, and any field in which it repeats one of those.
func describeExchange(req Request, wire httpRequest, head http1.Head) *tap.Exchange {
	x := &tap.Exchange{Method: wire.method, Target: req.URL.RequestTarget(), Head: head}
	var secrets []string
	for _, f := range wire.fields {
		switch name := http.CanonicalHeaderKey(f.Name); {
		case slices.Contains(wire.own, f), wire.body != "" && (name == "Content-Type" || name == "Content-Length"):
			x.Request = append(x.Request, f)
		case name == "Cookie":
			for pair := range strings.SplitSeq(f.Value, ";") {
				secrets = appendCookieValue(secrets, pair)
			}
		case strings.HasSuffix(name, "Authorization"):
			secrets = append(secrets, f.Value[strings.IndexByte(f.Value, ' ')+1:])
		default:
			secrets = append(secrets, f.Value)
		}
	}
	for _, line := range head.Header["Set-Cookie"] {
		pair, _, _ := strings.Cut(line, ";")
		secrets = appendCookieValue(secrets, pair)
	}
	x.RequestBody = withoutSecrets(wire.body, secrets)
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < shortestSecret })
	for _, f := range fieldsOf(head) {
		switch name := http.CanonicalHeaderKey(f.Name); name {
		case "Set-Cookie", "Set-Cookie2", "Authentication-Info", "Proxy-Authentication-Info":
			continue
		case "Location":
			if to, err := req.URL.Resolve(f.Value); err == nil && to.Password() != "" {
				f.Value = to.WithoutPassword().String()
			}
		case "Content-Type", "Content-Encoding", "Content-Length", "Transfer-Encoding", "Access-Control-Allow-Origin", "Refresh", "Link": // replay needs them
		default:
			if slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(f.Value, s) }) {
				continue
			}
		}
		x.Response = append(x.Response, f)
	}
	return x
}

// fieldsOf returns a header in the server's order. Over HTTP/2 that is not known.
func fieldsOf(head http1.Head) (fields []http1.Field) {
	if head.Lines != "" {
		return slices.Collect(http1.Fields(head.Lines))
	}
	for _, name := range slices.Sorted(maps.Keys(head.Header)) {
		for _, value := range head.Header[name] {
			fields = append(fields, http1.Field{Name: name, Value: value})
		}
	}
	return fields
}

// replayHTTP makes of a recorded response what sendHTTP would have made of it.
func (c *Client) replayHTTP(req Request, head http1.Head, body io.ReadCloser) (*Response, error) {
	resp, err := newHTTPResponse(req.URL, head)
	if err == nil {
		resp.Body = body
		err = c.decode(resp, req)
	}
	if err != nil {
		body.Close()
		return nil, err
	}
	return resp, nil
}
