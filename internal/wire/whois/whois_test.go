package whois

import (
	"io"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func FuzzQuery(f *testing.F) {
	f.Add("Domain Name: EXAMPLE.TEST\r\n")
	f.Add("")
	f.Fuzz(func(t *testing.T, reply string) {
		r, err := Query(testservers.NewCanned(reply), "example.test")
		if (err != nil) != (reply == "") {
			t.Fatalf("error %v", err)
		}
		if err == nil {
			if got, _ := io.ReadAll(r); string(got) != reply {
				t.Errorf("got %q", got)
			}
		}
	})
}
