package links_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A query is escaped in its page's encoding, and a fragment in UTF-8.
func TestWPTPercentEncoding(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "urls/wpt/percent-encoding.json"))
	if err != nil {
		t.Fatal(err)
	}
	var entries []any
	if err := json.Unmarshal(data, &entries); err != nil {
		t.Fatal(err)
	}
	page := weburl.MustParse("https://example.org/")
	for _, entry := range entries {
		c, ok := entry.(map[string]any)
		if !ok {
			continue
		}
		var input strings.Builder
		for _, r := range c["input"].(string) {
			fmt.Fprintf(&input, "&#%d;", r)
		}
		outputs := c["output"].(map[string]any)
		for charset, query := range outputs {
			doc, err := links.Parse(fmt.Appendf(nil, `<a href="/?%s#%[1]s">`, &input), page, "text/html;charset="+charset)
			if err != nil || len(doc.Links) != 1 {
				t.Fatalf("%+q in %s: %v, %v", c["input"], charset, doc, err)
			}
			if u, _ := page.Resolve(doc.Links[0].Ref); u.Query() != query || u.Fragment() != outputs["utf-8"] {
				t.Errorf("%+q in %s gives %s, want the query %s", c["input"], charset, u, query)
			}
		}
	}
}
