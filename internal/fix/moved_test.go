package fix

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wend/wend/crawl"
)

// In these projects, {{old|new}} is a text before the change and after its repair, and
// [[old|new]] one that the change itself replaces. A file's name may have the latter.
var projects = map[string]string{
	"plain": `
-- README.md --
[a]({{guide/|docs/guide/}}) [b]({{./guide/kiln.md#cone|./docs/guide/kiln.md#heat}}) [c]({{/guide/kiln.md?x=1|/docs/guide/kiln.md?x=1}})
[d]({{Notes.MD#SAFETY|notes.md#safety}}) [e]({{www.example.org/a|https://www.example.org/a}}) [near](note.md) [gone](deleted.md)
[replaced](notes.md#glazes) ` + "`[code](guide/kiln.md)`" + `
-- [[deleted.md|]] --
Nothing like the others.
-- notes.md --
## Safety
Wear gloves.
## [[Glazes|Prices]]
[[Dip the pot twice and let it dry.|Ask at the counter for today's list.]]
-- [[guide|docs/guide]]/README.md --
The guide to firing. [up]({{../notes.md|../../notes.md}}) [beside](kiln.md) [top]({{../README.md|../../README.md}})
-- docs/README.md --
Another page, which the moved link would now reach.
-- [[guide|docs/guide]]/kiln.md --
## [[Cone|Heat]]
A cone bends when the kiln is hot enough for the glaze to melt.
## Cooling
Leave the door shut overnight, and do not look in.
`,
	"mkdocs": `
-- mkdocs.yml --
site_name: Kilns
plugins: [blog]
nav:
  - index.md
  - Firing: "{{old/firing.md|new/deep/firing.md}}"
-- docs/index.md --
[a]({{old/firing.md|new/deep/firing.md}}) [b]({{old/firing/|new/deep/firing/}}) [c]({{old/firing.md/|new/deep/firing.md/}})
-- docs/blog/posts/news.md --
---
links:
  - {{old/firing.md|new/deep/firing.md}}
---
-- docs/about.md --
<a href="{{../old/firing/|../new/deep/firing/}}">a</a>
-- docs/[[old|new/deep]]/firing.md --
Fire slowly at first, so that the water can leave the clay.
<a href="{{../../about/|../../../about/}}">a</a> [b]({{../about.md|../../about.md}})
`,
	"hugo": `
-- hugo.toml --
baseURL = "https://example.org/"
-- content/_index.md --
[a]({{/old/firing/|/new-name/firing/}}) [b]({{< ref "{{old/firing.md|New Name/firing.md}}" >}}) [c]({{/old/|/new-name/}})
-- content/[[old|New Name]]/_index.md --
The section on firing.
-- content/[[old|New Name]]/firing.md --
Fire slowly at first, so that the water can leave the clay.
`,
	"jekyll": `
-- _config.yml --
title: Kilns
-- index.md --
---
---
[a]({% link {{old/firing.md|new/firing.md}} %}#cone) [b]({{ site.baseurl }}{{/old/firing.html|/new/firing.html}}) [c]({{ '{{/old/firing.html|/new/firing.html}}' | relative_url }})
-- [[old|new]]/firing.md --
---
---
## Cone
Fire slowly at first, so that the water can leave the clay.
`,
	"vitepress": `
-- docs/.vitepress/config.js --
export default { themeConfig: { nav: [{ text: "a", link: "{{/old/firing|/new/firing}}" }] } }
-- docs/index.md --
[a]({{./old/firing|./new/firing}}) [b]({{/old/firing.html|/new/firing.html}})
-- docs/[[old|new]]/firing.md --
Fire slowly at first, so that the water can leave the clay.
`,
	"docusaurus": `
-- docusaurus.config.js --
export default { presets: [["classic", { docs: { routeBasePath: "manual", sidebarPath: "./sidebars.js" } }]] }
-- sidebars.js --
export default { all: ["intro", "{{old/firing|new/firing}}", "{{old/named|new/named}}"] }
-- docs/intro.md --
[a]({{/manual/old/firing|/manual/new/firing}}) [b]({{./01-old/firing.md|./02-new/firing.md}})
-- docs/[[01-old|02-new]]/firing.md --
Fire slowly at first, so that the water can leave the clay.
-- docs/[[01-old|02-new]]/other.md --
---
id: named
---
This page names itself.
`,
	"sphinx": `
-- docs/conf.py --
project = "Kilns"
-- docs/index.rst --
.. toctree::

   {{old/firing|new/firing}}

See :doc:` + "`{{/old/firing|/new/firing}}`" + `.
-- docs/[[old|new]]/firing.rst --
Fire slowly at first, so that the water can leave the clay.
`,
	"antora": `
-- docs/antora.yml --
name: kilns
-- docs/modules/ROOT/pages/index.adoc --
xref:{{firing.adoc|heat:firing.adoc}}[a] xref:{{clay:old/wedge.adoc|clay:new/wedge.adoc}}[b]
-- docs/modules/[[ROOT|heat]]/pages/firing.adoc --
Fire slowly at first, so that the water can leave the clay.
-- docs/modules/clay/pages/[[old|new]]/wedge.adoc --
Wedge the clay until no air is left in it.
`,
	"docsify": `
-- docs/index.html --
<script>window.$docsify = {}</script><script src="//cdn.invalid/docsify.min.js"></script>
-- docs/README.md --
[a]({{old/firing?id=cone|new/firing?id=heat}}) [b]({{#/old/firing|#/new/firing}})
-- docs/[[old|new]]/firing.md --
## [[Cone|Heat]]
Fire slowly at first, so that the water can leave the clay.
`,
}

var (
	repaired = regexp.MustCompile(`\{\{([^{|< ]*)\|([^}]*)\}\}`)
	changed  = regexp.MustCompile(`\[\[([^|\]]*)\|([^\]]*)\]\]`)
)

func writeProject(t *testing.T, dir, text string) {
	for _, file := range txtar.Parse([]byte(text)).Files {
		must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(file.Name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600))
	}
}

func TestMovesKeepEachProjectsStyle(t *testing.T) {
	for name, project := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			stage := func(change, repair string) string {
				text := repaired.ReplaceAllString(changed.ReplaceAllString(project, change), repair)
				return strings.ReplaceAll(text, "--  --\nNothing like the others.\n", "")
			}
			writeProject(t, dir, stage("$1", "$1"))
			runGit(t, dir, nil, "init", "-q")
			commit(t, dir)
			runGit(t, dir, nil, "rm", "-rq", ".")
			runGit(t, dir, nil, "reset", "-q")
			writeProject(t, dir, stage("$2", "$1"))
			for range 2 {
				_, repairs := planFor(t, dir, crawl.Config{}, nil)
				applySure(t, dir, repairs)
				for _, want := range txtar.Parse([]byte(stage("$2", "$2"))).Files {
					if got, _ := os.ReadFile(filepath.Join(dir, want.Name)); string(got) != string(want.Data) {
						t.Fatalf("%s is\n%swant\n%s", want.Name, got, want.Data)
					}
				}
			}
		})
	}
}
