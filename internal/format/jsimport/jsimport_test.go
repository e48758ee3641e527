package jsimport

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/format"
)

var cases = []struct{ mediaType, content, want string }{
	{format.JavaScript, `import "./a.js"; import b, {c as from} from '/b.js'; export * from "../c.js"; export {d}from"https://e.test/d"`, "./a.js /b.js ../c.js https://e.test/d"},
	{format.JavaScript, "import(\"./a.js\"); import(`./b.js`, {}); import('./c/' + d); import(`./${e}`); x.import('./f.js')", "./a.js ./b.js"},
	{format.JavaScript, `import "react"; // import "./a.js"` + "\n/* import './b.js' */ s = 'import \"./c.js\"'; Array.from('./d')", ""},
	{format.JavaScript, "x = /[\"'`]/; y = a / b / c; if (z) /'/.test(s); t = `${`'`}`; import './a.js'", "./a.js"},
	{"application/javascript", "#!/usr/bin/env node\nimport json from './a.json' with {type: 'json'}", "./a.json"},
	{format.HTML, `<p>import "./no.js"<script type="text/plain">import "./no.js"</script><SCRIPT TYPE=module>import "./a.js"</SCRIPT><script>import("./b.js")</script>`, "./a.js ./b.js"},
	{format.HTML, `<script type="importmap">{"imports": {"a": "/a.js", "lib/": "/lib/", "b": "https:\/\/e.test\/b.js"}}</script>`, "/a.js https://e.test/b.js"},
	{format.CSS, `@import "./a.css"`, ""},
}

func TestImports(t *testing.T) {
	for _, c := range cases {
		var refs []string
		for _, m := range In([]byte(c.content), c.mediaType) {
			refs = append(refs, m.Ref)
		}
		if got := strings.Join(refs, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.content, got, c.want)
		}
	}
}

func FuzzRanges(f *testing.F) {
	for _, c := range cases {
		f.Add(c.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, mediaType := range []string{format.JavaScript, format.HTML} {
			end := 0
			for _, m := range In([]byte(content), mediaType) {
				if m.Start < end || strings.ReplaceAll(content[m.Start:m.End], `\/`, "/") != m.Ref {
					t.Errorf("%+v is not at its range", m)
				}
				end = m.End
			}
		}
	})
}
