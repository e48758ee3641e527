package fetch

import (
	"crypto/rand"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/wend/wend/internal/wire/digest"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/weburl"
)

// maxChallenges bounds the 401 responses that one request is repeated for.
const maxChallenges = 3

// A digestSession is a challenge, and the number of requests that have answered it.
type digestSession struct {
	challenge digest.Challenge
	count     atomic.Uint32
}

// An httpLogin is the Authorization field that the client made for a request.
type httpLogin struct {
	field   http1.Field
	session *digestSession // nil for Basic
}

func originOf(u weburl.URL) string { return u.Scheme() + "://" + u.Host() }

// loginFor answers the request's own challenge, or else its origin's last one.
// Without either it is Basic. It is zero if the URL has no credentials.
func (c *Client) loginFor(req Request) httpLogin {
	user, password, ok := c.login(req.URL)
	if !ok {
		return httpLogin{}
	}
	session := req.plan.digest
	if req.plan.challenges == 0 {
		session = c.digests.get(originOf(req.URL))
	}
	value := basicAuth(user, password)
	if session != nil {
		value = session.challenge.Answer(digest.Request{
			User: user, Password: password, Method: req.method(), Target: req.URL.RequestTarget(), Body: req.Body,
			ClientNonce: rand.Text(), Count: session.count.Add(1),
		})
	}
	return httpLogin{http1.Field{Name: "Authorization", Value: value}, session}
}

// reviewLogin learns from the response to a request with a login, and returns a
// repeatError if that has a challenge which is worth an answer.
func (c *Client) reviewLogin(req Request, wire httpRequest, head http1.Head) error {
	if wire.login.field.Value == "" || !slices.Contains(wire.fields, wire.login.field) {
		return nil // There is none, or the caller's own header has taken its place.
	}
	plan, session := req.plan, wire.login.session
	if head.Code == http.StatusUnauthorized && plan.challenges < maxChallenges {
		offers := head.Header["Www-Authenticate"]
		challenge, found := digest.Find(offers)
		plan.challenges++
		switch {
		case found && (plan.digest == nil || challenge.Stale):
			plan.digest = &digestSession{challenge: challenge}
			return &repeatError{"the server asks for a Digest login", plan}
		case !found && session != nil && digest.OffersBasic(offers):
			plan.digest = nil
			return &repeatError{"the server asks for a Basic login", plan}
		}
	}
	// A challenge is shared only now, since its nonce may be good for one request alone.
	if nonce := digest.NextNonce(first(head.Header, "Authentication-Info")); session != nil && nonce != "" && nonce != session.challenge.Nonce {
		next := &digestSession{challenge: session.challenge}
		next.challenge.Nonce = nonce
		c.digests.put(originOf(req.URL), next)
	} else if req.plan.challenges > 0 {
		c.digests.put(originOf(req.URL), session)
	}
	return nil
}
