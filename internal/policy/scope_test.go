package policy

import (
	"testing"

	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/weburl"
)

func TestPrefixScopes(t *testing.T) {
	for _, c := range []struct {
		start, link string
		want        bool
	}{
		{"http://a.test/docs/", "https://a.test/docs/x", true},
		{"http://a.test/docs/", "http://a.test/docs", true},
		{"http://a.test/docs/", "http://a.test:81/docs/x", false},
		{"http://a.test/docs/", "ftp://a.test/docs/x", false},
		{"gopher://a.test/1/docs", "gopher://a.test/0/docs/x.txt", true},
		{"gopher://a.test/1/docs", "gopher://a.test/0docs/x.txt", true},
		{"gopher://a.test/1/docs", "gopher://a.test/1/docs2", false},
		{"gopher://a.test/", "gopher://a.test/9x", true},
		{"nntp://a.test/group/1", "news://a.test/id@x", true},
	} {
		if newScope(settings.ScopePrefix, []weburl.URL{weburl.MustParse(c.start)}, nil).contains(weburl.MustParse(c.link)) != c.want {
			t.Errorf("from %s, that %s is in scope should be %t", c.start, c.link, c.want)
		}
	}
}
