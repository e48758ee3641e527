package digest

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for fields, want := range map[string]Challenge{
		`digest Realm = "a, \"b\"",NONCE=x/y==,stale=TRUE`:                   {Realm: `a, "b"`, Nonce: "x/y==", Stale: true},
		`Negotiate abc==, Basic realm="b", Digest nonce="n", Bearer realm=c`: {Nonce: "n"},
		"Digest nonce=1, algorithm=SHA-3\nDigest nonce=2, algorithm=SHA-256": {Nonce: "2", Algorithm: "SHA-256"},
		`Digest nonce=n, qop="auth-int, auth", userhash=true`:                {Nonce: "n", QOP: "auth", UserHash: true},
		`Digest nonce=n, qop=other`:                                          {},
		`Basic realm="Digest nonce=n"`:                                       {},
		"Digest nonce=" + strings.Repeat("n", maxChallengeBytes+1):           {},
	} {
		if got, ok := Find(strings.Split(fields, "\n")); got != want || ok != (want != Challenge{}) {
			t.Errorf("%.80s: %+v, %v", fields, got, ok)
		}
	}
}

// The first two responses are those of RFC 7616, section 3.9.1. The others were
// computed from its formulas with Python's hashlib.
func TestAnswer(t *testing.T) {
	request := Request{
		User: "Mufasa", Password: "Circle of Life", Method: "GET", Target: "/dir/index.html",
		ClientNonce: "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ", Count: 1,
	}
	for _, tt := range []struct{ algorithm, qop, response string }{
		{"MD5", "auth", "8ca523f5e9506fed4657c9700eebdbec"},
		{"SHA-256", "auth", "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"},
		{"SHA-512-256", "auth", "430d05014cecc49cab6fbe03176d41a1da86cbfe24a16580e22aaad928d960d0"},
		{"MD5-sess", "auth", "e783283f46242139c486a698fec7211d"},
		{"MD5", "auth-int", "8804a53d3640a40a4f73cea12c5ba451"},
		{"", "", "7b2cc3b30e75b4777ea31027084363fd"},
	} {
		c := Challenge{Realm: "http-auth@example.org", Nonce: "7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v", Algorithm: tt.algorithm, QOP: tt.qop}
		if got := c.Answer(request); !strings.Contains(got, `response="`+tt.response+`"`) {
			t.Errorf("%s with %q: %s", tt.algorithm, tt.qop, got)
		}
	}
}

// FuzzFind checks that a server's values come back as values.
func FuzzFind(f *testing.F) {
	f.Add(`Basic realm=a, Digest realm="a\"b", nonce=n, opaque="\\", qop="auth", algorithm=MD5-sess`)
	f.Fuzz(func(t *testing.T, field string) {
		NextNonce(field)
		c, ok := Find([]string{field})
		if !ok {
			return
		}
		back, _ := Find([]string{c.Answer(Request{User: `a"b`, Target: "/"})})
		back.Stale = c.Stale
		if back != c {
			t.Errorf("%+v came back as %+v", c, back)
		}
	})
}
