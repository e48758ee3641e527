package visit

import (
	"testing"

	"github.com/wend/wend/weburl"
)

func TestScriptSet(t *testing.T) {
	set := func(page string) uint64 { return scriptSet([]byte(page), weburl.MustParse("http://a/b/c")) }
	if set(`<p>script <scripted> <script type="application/ld+json">{}</script>`) != 0 {
		t.Error("data counts as a script")
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`<script src="/x.js?v=1"></script>`, `<SCRIPT SRC=../x.js></SCRIPT>`, true},
		{`<script>var root = "../"</script>`, `<script>show(7)</script>`, true},
		{`<script>fetch("a/1")</script>`, `<script>fetch('b')</script>`, true},
		{`<script>fetch("a")</script>`, `<script>show(7)</script>`, false},
		{`<script src=x.js></script>`, `<script src=x.js></script><script type=module src=y.js></script>`, false},
	} {
		if (set(c.a) == set(c.b)) != c.same {
			t.Errorf("%s and %s: want the same set to be %v", c.a, c.b, c.same)
		}
	}
}

func FuzzScriptsAndRoutes(f *testing.F) {
	f.Add("<script src=a></script><script>a", "#!/a/b.html?c")
	f.Fuzz(func(t *testing.T, page, ref string) {
		u, err := weburl.MustParse("http://a/").Resolve(ref)
		if err != nil || u.Scheme() != "http" {
			return
		}
		scriptSet([]byte(page), u)
		if r, ok := routeOf(u); ok && r.madeUp().before != r.before || ok && r.parent() == r.String() {
			t.Errorf("%s is taken apart as %+v", u, r)
		}
	})
}
