package urlpart

import (
	"reflect"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/urltest"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// edit builds a URL if input is empty.
func edit(input string, assignments ...string) (weburl.URL, error) {
	var e Edit
	for _, assignment := range assignments {
		if err := e.Set(assignment); err != nil {
			return weburl.URL{}, err
		}
	}
	if input == "" {
		return e.Build()
	}
	return e.Apply(weburl.MustParse(input))
}

func TestEdit(t *testing.T) {
	for _, c := range []struct{ input, assignments, want string }{
		{"", "path=a/b port=8443 host=::1 scheme=https", "https://[::1]:8443/a/b"},
		{"", "scheme=mailto path=a@b query=cc=c@d", "mailto:a@b?cc=c@d"},
		{"", "scheme=mailto mailto.to=a@b,c@d mailto.headers.Subject=x&y", "mailto:a@b,c@d?subject=x%26y"},
		{"", "scheme=ftp host=h user=u ftp.directories=/etc/x/ ftp.file=a ftp.mode=text", "ftp://u@h/%2Fetc/x/a;type=a"},
		{"", "scheme=wais host=h wais.search=q wais.database=d", "wais://h/d?q"},
		{"", "scheme=news news.message_id=a@b", "news:a@b"},
		{"", "scheme=nntp host=h news.group=a news.article=3", "nntp://h/a/3"},
		{"", "scheme=z39.50r host=h z3950.databases=a,b z39.50r.document=1", "z39.50r://h/a+b?1"},
		{"", `scheme=file path=C:\a`, "file:///C:/a"},
		{"", "scheme=data data.text=hi data.base64=true data.parameters.charset=utf-8", "data:text/plain;charset=utf-8;base64,aGk="},
		{"", "scheme=ldap ldap.dn=o=x", "ldap:///o=x"},
		{"http://h:443/", "port=80 scheme=https", "https://h:80/"},
		{"file:///a", "scheme=https host=h", "https://h/a"},
		{"http://h/a", "scheme=file host=", "file:///a"},
		{"mailto:a@b?subject=x", "user= mailto.headers.subject=", "mailto:a@b"},
		{"gophers://h/1x#f", "gopher.type=0", "gophers://h/0x#f"},
		{"finger://ann@h", "finger.verbose=true", "finger://h//W%20ann"},
		{"http://h/", "gopher.type=0", "http://h/"},
	} {
		if u, err := edit(c.input, strings.Fields(c.assignments)...); err != nil || u.String() != c.want {
			t.Errorf("%q with %s: got %q, %v, want %q", c.input, c.assignments, u, err, c.want)
		}
	}
}

func TestEditRefusals(t *testing.T) {
	for _, assignments := range []string{
		"scheme=http", "scheme=http://", "scheme=http host=h:80x", "scheme=http host=h gopher.type=0",
		"scheme=gopher host=h gopher.type=00", "scheme=gopher host=h gopher.equivalent=a:b",
		"scheme=mailto host=h mailto.to=a@b", "scheme=mailto mailto.headers=a", "scheme=cid mid.message_id=a@b",
	} {
		if u, err := edit("", strings.Fields(assignments)...); err == nil {
			t.Errorf("%s builds %q", assignments, u)
		}
	}
}

// A scheme that gains a view needs its blank one here.
func TestBlankViewsMatchTheSchemes(t *testing.T) {
	g := urltest.New()
	for _, name := range urltest.Schemes() {
		for range 200 {
			u, _ := weburl.Parse(g.URL(name))
			view, _ := scheme.Read(u)
			if _, isTerminal := view.(scheme.Terminal); !isTerminal && view != nil &&
				(reflect.TypeOf(view) != reflect.TypeOf(blankView(name)) || bind(view).slots == nil) {
				t.Fatalf("%s reads as %T, which has no fields here", u, view)
			}
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add("gopher://example.org/0a", "gopher.selector", "b")
	f.Add("mailto:a@example.org", "mailto.headers.subject", "{b}")
	f.Add("http://example.org/", "host", `\t{{`)
	f.Fuzz(func(t *testing.T, input, name, value string) {
		if _, err := weburl.Parse(input); err != nil {
			return
		}
		u, err := edit(input, name+"="+value)
		if again, _ := weburl.Parse(u.String()); err == nil && (again != u || u.IsZero()) {
			t.Errorf("the edit gives %#v", u)
		}
		template, _ := ParseTemplate("{" + name + "}" + value)
		if out := template.Append(nil, u, input); strings.Contains(string(out), "\r") && !strings.Contains(name+value, "\r") {
			t.Errorf("a part adds a line: %q", out)
		}
	})
}
