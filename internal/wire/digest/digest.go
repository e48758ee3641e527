// Package digest answers the challenges of HTTP Digest authentication (RFC 7616),
// and those of RFC 2069, which have no qop.
package digest

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"
)

// maxChallengeBytes bounds the values of a challenge, which a client keeps.
const maxChallengeBytes = 4096

// A Challenge is what a server asks for.
type Challenge struct {
	Realm, Nonce, Opaque string
	Algorithm            string // as the server spells it; empty means MD5
	QOP                  string // the one chosen: "auth", "auth-int", or empty
	UserHash             bool
	Stale                bool // the last answer was right, but its nonce was too old
}

// Find returns the first challenge that can be answered among those of the
// WWW-Authenticate fields, which list them in the server's order of preference.
func Find(fields []string) (Challenge, bool) {
	for _, offer := range parseOffers(fields) {
		p := offer.params
		c := Challenge{
			Realm: p["realm"], Nonce: p["nonce"], Opaque: p["opaque"], Algorithm: p["algorithm"],
			UserHash: strings.EqualFold(p["userhash"], "true"), Stale: strings.EqualFold(p["stale"], "true"),
		}
		qops := strings.Fields(strings.ReplaceAll(strings.ToLower(p["qop"]), ",", " "))
		if slices.Contains(qops, "auth") {
			c.QOP = "auth"
		} else if slices.Contains(qops, "auth-int") {
			c.QOP = "auth-int"
		}
		newHash, _ := c.algorithm()
		if offer.scheme == "digest" && c.Nonce != "" && newHash != nil && (c.QOP != "" || len(qops) == 0) &&
			len(c.Realm)+len(c.Nonce)+len(c.Opaque) <= maxChallengeBytes {
			return c, true
		}
	}
	return Challenge{}, false
}

// OffersBasic reports whether the WWW-Authenticate fields have a Basic challenge.
func OffersBasic(fields []string) bool {
	return slices.ContainsFunc(parseOffers(fields), func(o offer) bool { return o.scheme == "basic" })
}

// NextNonce returns the nonce that an Authentication-Info field gives for the
// next request, or "".
func NextNonce(field string) string {
	if nonce := parseOffers([]string{"Digest " + field})[0].params["nextnonce"]; len(nonce) <= maxChallengeBytes {
		return nonce
	}
	return ""
}

// algorithm returns nil for one that is unknown.
func (c Challenge) algorithm() (newHash func() hash.Hash, session bool) {
	name, session := strings.CutSuffix(strings.ToLower(cmp.Or(c.Algorithm, "md5")), "-sess")
	switch name {
	case "md5":
		newHash = md5.New
	case "sha-256":
		newHash = sha256.New
	case "sha-512-256":
		newHash = sha512.New512_256
	}
	return newHash, session
}

// A Request is what an answer vouches for.
type Request struct {
	User, Password       string
	Method, Target, Body string
	ClientNonce          string
	Count                uint32 // of the requests with the challenge's nonce, this one included
}

// Answer returns the Authorization field for a challenge that came from [Find].
func (c Challenge) Answer(r Request) string {
	newHash, session := c.algorithm()
	sum := func(parts ...string) string {
		h := newHash()
		h.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(h.Sum(nil))
	}
	secret := sum(r.User, c.Realm, r.Password)
	if session {
		secret = sum(secret, c.Nonce, r.ClientNonce)
	}
	subject := sum(r.Method, r.Target)
	if c.QOP == "auth-int" {
		subject = sum(r.Method, r.Target, sum(r.Body))
	}
	count := fmt.Sprintf("%08x", r.Count)
	response := sum(secret, c.Nonce, subject)
	if c.QOP != "" {
		response = sum(secret, c.Nonce, count, r.ClientNonce, c.QOP, subject)
	}
	user := r.User
	if c.UserHash {
		user = sum(r.User, c.Realm)
	}

	params := []string{"username=" + quote(user), "realm=" + quote(c.Realm), "nonce=" + quote(c.Nonce), "uri=" + quote(r.Target)}
	add := func(wanted bool, param string) {
		if wanted {
			params = append(params, param)
		}
	}
	add(c.Algorithm != "", "algorithm="+c.Algorithm)
	add(true, "response="+quote(response))
	add(c.Opaque != "", "opaque="+quote(c.Opaque))
	add(c.QOP != "", "qop="+c.QOP+", nc="+count)
	add(c.QOP != "" || session, "cnonce="+quote(r.ClientNonce))
	add(c.UserHash, "userhash=true")
	return "Digest " + strings.Join(params, ", ")
}

func quote(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}
