package fetch_test

import (
	"crypto/x509"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// geminiEchoServer answers with the request's query, or else with the request itself.
func geminiEchoServer(t *testing.T, cert testservers.Certificate) string {
	return testservers.OneLine(t, cert.Server, func(line string) testservers.Act {
		if _, header, ok := strings.Cut(line, "?"); ok {
			return testservers.Send(weburl.Unescape(header) + "\r\n")
		}
		return testservers.Send("20 text/plain; charset=UTF-8\r\n" + line)
	})
}

func TestGeminiStatuses(t *testing.T) {
	v := newTestClient(t)
	server := "gemini://" + geminiEchoServer(t, testservers.NewCertificate(t))
	v.gets(server+"#part", "text/plain: "+server+"/")
	for header, want := range map[string]string{
		"10 Your name": "needs input: 10 Your name", "20": "text/gemini: ",
		"30 ../b": "redirect: " + server + "/b", "31 https://there.test": "redirect: https://there.test/", "30": "error: redirect to an invalid URL",
		"40 oops": "failed: 40 oops", "44 7": "busy: 44 slow down", "52 gone": "not found: 52 gone", "59 what": "refused: 59 what",
		"60 who": "denied: 60 who", "99 x": `error: the reply is not Gemini: "99 x"`,
	} {
		v.gets(server+"/a/?"+weburl.Escape(header), want)
	}
	if resp, err := v.Do(t.Context(), weburl.MustParse(server+"/?44%207")); err != nil || resp.RetryAfter != 7*time.Second {
		t.Errorf("got %+v, %v", resp, err)
	}
}

func TestGeminiTrust(t *testing.T) {
	cert := testservers.NewCertificate(t)
	address := geminiEchoServer(t, cert)
	strict := newTestClient(t)
	strict.TrustGemini = func(host string, cert *x509.Certificate) error {
		return errors.New(host + " shows " + cert.Subject.CommonName)
	}
	_, err := strict.Do(t.Context(), weburl.MustParse("gemini://"+address))
	if !errors.Is(err, fetch.ErrTLS) || !strings.HasSuffix(err.Error(), ": "+address+" shows localhost") {
		t.Errorf("got %v", err)
	}

	withCA := newTestClient(t)
	withWrongCA := newTestClient(t)
	withCA.TLS = cert.Client
	withCA.TrustGemini = strict.TrustGemini
	withCA.gets("gemini://"+address, "text/plain: …")
	withWrongCA.TLS = testservers.NewCertificate(t).Client
	withWrongCA.gets("gemini://"+address, "error: certificate signed by unknown authority")
}
