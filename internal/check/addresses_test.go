package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/weburl"
)

// In each project, exactly the lines that say BROKEN have a broken link.
var addressedProjects = map[string]string{
	"hugo": `
-- hugo.toml --
baseURL = "https://kiln.test/shop/"
[permalinks]
posts = "/:year/:month/:slug/"
-- content/_index.md --
[a](/shop/guide/first-steps/#wedge) [b](/guide/) [c](/2024/03/new-glaze/) [d](/old/) [e](/tags/clay/) [f](/logo.png)
[g]({{< relref "First Steps" >}}) [h]({{< ref "/posts/glaze.md" >}}) [i](/guide/tools/rib.png) [j](/index.xml)
[a](/guide/first-steps/#throw) BROKEN
[b](/posts/glaze/) BROKEN
[c]({{< relref "guide/lost.md" >}}) BROKEN
-- content/guide/First Steps.md --
---
aliases: [/old/]
---
## Wedge
[a](../tools/) [b](#main)

[a](tools/) BROKEN
-- content/guide/tools/index.md --
![a](rib.png)

![a](wire.png) BROKEN
-- content/guide/tools/rib.png --
-- content/posts/glaze.md --
+++
date = 2024-03-09
slug = "new-glaze"
+++
-- layouts/baseof.html --
<main id="main"><a href="{{ .Permalink }}">here</a></main>
-- static/logo.png --
`,
	"jekyll": `
-- _config.yml --
baseurl: /shop
permalink: pretty
collections:
  glazes: {output: true}
-- index.md --
[a](/shop/guide/steps/#wedge) [b](guide/steps.md) [c]({% post_url 2024-03-09-news %}) [d](/shop/kiln/2024/03/09/news/)
[e]({{ '/glazes/ash/' | relative_url }}) [f](/shop/former/) [g](/shop/style.css) [h](/shop/feed.xml)
[a]({% post_url 2024-03-10-news %}) BROKEN
[b]({{ site.baseurl }}/glazes/salt/) BROKEN
[c]({% link guide/steps.md %}#throw) BROKEN
-- guide/steps.md --
---
redirect_from: /former/
---
## Wedge
[a](../../glazes/ash/)

[a](../glazes/ash/) BROKEN
-- _posts/2024-03-09-news.md --
---
categories: [Kiln]
---
-- _glazes/ash.md --
-- style.scss --
`,
	"docusaurus": `
-- .git/HEAD --
-- site/docusaurus.config.ts --
export default {
  baseUrl: '/shop/', // a comment, with path: 'nowhere',
  presets: [['classic', {docs: {path: '../manual', routeBasePath: '/', sidebarPath: './sidebars.ts'}}]],
  plugins: [['@docusaurus/plugin-content-docs', {id: 'api', path: 'api', routeBasePath: 'reference'}]],
}
-- site/sidebars.ts --
export default {
  main: ['intro', {type: 'category', label: 'Firing', items: ['firing/heat', {type: 'doc', id: 'firing/firing'}]},
    'firing/cones', // BROKEN
  ],
}
-- manual/intro.md --
[a](./firing/heat#orton) [b](02-firing/01-cones.mdx) [c](/shop/firing/) [d](/reference/kiln) [e](/blog/2024/03/09/news)
[f](/prices) [g](/category/firing) ![h](/img/kiln.png)

[a](./firing/cones) BROKEN

[b](./02-firing/01-cones.mdx#seger) BROKEN
-- manual/02-firing/01-cones.mdx --
---
id: heat
---
## Orton
-- manual/02-firing/firing.md --
-- site/versioned_docs/version-1.0/intro.md --
[a](./glaze#ash)

[a](./glaze#salt) BROKEN
-- site/versioned_docs/version-1.0/05-glaze.md --
## Ash
-- site/i18n/de/docusaurus-plugin-content-docs/current/intro.md --
[a](02-firing/01-cones.mdx)
-- site/api_versioned_docs/version-1.0/kiln.md --
[a](./shelf)
-- site/api_versioned_docs/version-1.0/01-shelf.md --
-- site/i18n/de/docusaurus-plugin-content-docs-api/current/door.md --
[a](kiln.md)
-- site/api/kiln.md --
-- site/blog/2024-03-09-news.md --
-- site/src/pages/prices.tsx --
-- site/static/img/kiln.png --
`,
}

func TestGeneratorsThatGivePagesAddresses(t *testing.T) {
	for name, project := range addressedProjects {
		t.Run(name, func(t *testing.T) { checkProject(t, name, project) })
	}
}

// checkProject wants a broken link on exactly the lines that end in BROKEN, and the generator's name in the summary.
func checkProject(t *testing.T, name, project string) {
	dir, archive := filepath.Join(t.TempDir(), "[v2] (a+b) {c}"), txtar.Parse([]byte(project)) // a name is no pattern
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if strings.HasSuffix(line, "BROKEN") {
				want = append(want, fmt.Sprint(filepath.Join(dir, file.Name), ":", i+1))
			}
		}
	}
	result, _, err := Job{Inputs: []weburl.URL{folder.AsFolder(folder.FileURL(dir))}, Dir: dir, Config: crawl.Config{}}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range result.Problems {
		for _, source := range p.Sources {
			path, _ := LocalPath(source.URL)
			got = append(got, fmt.Sprint(path, ":", source.Line))
			if !slices.Contains(want, got[len(got)-1]) {
				t.Errorf("%s: %s is %s: %s", got[len(got)-1], p.URL, p.Verdict, p.Reason)
			}
		}
	}
	for _, place := range want {
		if !slices.Contains(got, place) {
			t.Errorf("%s is not reported", place)
		}
	}
	if !slices.Contains(result.Summary.Generators, name) {
		t.Errorf("the summary names %v", result.Summary.Generators)
	}
}
