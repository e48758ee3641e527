package check

import "testing"

// In each project, exactly the lines that say BROKEN have a link that is reported.
var conventionalProjects = map[string]string{
	"github": `
-- .git/HEAD --
-- README.md --
[a](../../issues) [b](../../releases/latest) [c](kiln.go#L2) [d](guide#firing) [e](/guide/) [f](#cone) <a name="user-content-cone"></a>
[a](kiln.go#L3) BROKEN
[b](guide#glazing) BROKEN
[c](../../isues/1) BROKEN
[d](file:///no/such/kiln.md) BROKEN
-- kiln.go --
package kiln
// hot
-- guide/README.md --
## Firing
[a](/kiln.go) [b](../../../pulls)
-- output.txt --
Compiling kiln (file:///no/such/kiln)
-- views/page.html --
{% extends "base.html" %}
<a href="{{ next }}">a</a> <img src="/static/kiln.png"> <a href="#footer">b</a>
-- views/plain.html --
<script>const greeting = "${name}"</script> <script src="../node_modules/clay/clay.js"></script>
<img src="kiln.png"> BROKEN
-- vite/package.json --
{"devDependencies": {"vite": "^7"}}
-- vite/index.html --
<link rel="icon" href="/vite.svg"> <script type="module" src="/src/main.tsx"></script> <a href="/prices">a</a>
<script type="module" src="/src/mian.tsx"></script> BROKEN
-- vite/src/main.tsx --
-- vite/public/vite.svg --
-- react/package.json --
{"dependencies": {"react-scripts": "5"}}
-- react/public/index.html --
<link rel="icon" href="%PUBLIC_URL%/favicon.ico"> <img src="/logo.png">
<img src="/lgoo.png"> BROKEN
-- react/public/logo.png --
`,
	"github-wiki": `
-- _Sidebar.md --
[[Home]] [[Firing steps]] [[The steps|firing-steps#Wedge]]
[[Glazing]] BROKEN
-- Home.md --
[a](Firing-Steps#wedge) [b](wiki/Firing-Steps) [c](../issues) ![d](images/kiln.png)
[a](Firing-Steps#throw) BROKEN
-- guide/Firing-Steps.md --
## Wedge
[a](Home)
-- images/kiln.png --
`,
	"mkdocs": `
-- mkdocs.yml --
site_url: https://kiln.test/shop/
docs_dir: manual
hooks: [options.py]
extra_css: [kiln.css]
markdown_extensions:
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
plugins:
  - redirects:
      redirect_maps: {former.md: guide/steps.md}
nav:
  - index.md
  - Guide: [guide/steps.md]
  - Lost: lost.md # BROKEN
-- manual/index.md --
[a](guide/steps.md#wedge) [b](guide/steps/#wedge_1) [c](/shop/former/) [d](sitemap.xml) [e](api.md#kiln.Fire)
[f](guide/steps.md#shared) [g](guide/steps.md#cones) [h](guide/steps.md#sample) [i](guide/steps.md#+heat)

[a](guide/steps.md#wedge-1) BROKEN

[twice]

[twice]: lost.md
[twice]: api.md

--8<--
parts/BROKEN
--8<--
-- manual/guide/steps.md --
## Wedge
## Wedge
## Orton { id=cones }
<!-- md:option heat -->

~~~ { .sh #sample }
::: fire
~~~

--8<-- "parts/shared.md"

![a](kiln.png) <img src="../kiln.png">

<img src="kiln.png"> BROKEN
-- manual/api.md --
::: kiln
-- manual/guide/kiln.png --
-- manual/kiln.css --
-- parts/shared.md --
## Shared
[a](../index.md)
`,
	"vitepress": `
-- .vitepress/config.ts --
export default defineConfig({
  rewrites: {'en/:rest*': ':rest*'},
  themeConfig: {sidebar: [{base: '/guide/', items: [
    {text: 'Steps', link: 'steps'},
    {text: 'Lost', link: 'lost'}, // BROKEN
  ]}]},
})
-- en/index.md --
---
hero:
  actions:
    - link: /guide/steps
    - link: /guide/stpes # BROKEN
---
[a](./guide/steps#_1-wedge) [b](/guide/steps.html#own) [c](/guide/steps.md#shared) ![d](/kiln.png) [e](/glazes/ash)

[a](/guide/steps#orton) BROKEN

<<< @/lost.js BROKEN
-- en/guide/steps.md --
## 1. Wedge
## Orton {#own}
<!--@include: ./part.md-->
-- en/guide/part.md --
## Shared
-- en/glazes/[name].md --
-- en/studio.md --
[a](#wheel)

<Studio />
-- public/kiln.png --
`,
	"mdbook": `
-- book.toml --
[output.html.redirect]
"former.html" = "guide/steps.html"
"older.html" = "lost.html" # BROKEN
-- src/SUMMARY.md --
- [Start](README.md)
- [Steps](guide/steps.md)
- [Lost](gone.md) BROKEN
-- src/README.md --
[a](guide/steps.html#wedge) [b](former.html#wedge) [c](print.html) [d](../std/index.html) [e](guide/steps.md#shared)

[a](draft.md) BROKEN

{{#include ../lost.rs:2:4}} BROKEN
-- src/guide/steps.md --
## Wedge
[a](../index.html)

{{#include ../../parts/shared.md}}
-- src/draft.md --
-- parts/shared.md --
## Shared
-- stubs/SUMMARY.md --
[a](guide/steps.html#wedge) [b](../reference/index.html)

[a](stpes.html) BROKEN
-- first/book.toml --
-- first/src/SUMMARY.md --
- [Old](old.md)
-- first/src/old.md --
[a](../guide/steps.html#wedge) [b](../../std/index.html)

[a](../guide/steps.html#throw) BROKEN
`,
	"docsify": `
-- index.html --
<script>window.$docsify = {loadSidebar: true, alias: {'/former/(.*)': '/guide/$1'}}</script>
-- README.md --
[a](guide/steps?id=wedge) [b](/guide/) [c](#/guide/steps?id=own) [d](former/steps)

[a](guide/steps?id=throw) BROKEN
-- _sidebar.md --
- [Steps](guide/steps.md)
- [Lost](lost.md) BROKEN
-- guide/README.md --
[a](guide/steps.md) [b](/) ![c](kiln.png)

[a](steps.md) BROKEN
-- guide/steps.md --
## Wedge
## Orton :id=own
-- guide/kiln.png --
`,
	"obsidian": `
-- .obsidian/app.json --
{}
-- Index.md --
[[firing steps]] [[Firing Steps#Wedge the clay|how]] [[guide/Firing Steps#^cone]] ![[kiln.png|200]] [a](Firing%20Steps.md)
[[Firing Steps#Throw]] BROKEN
[[Thrown away]] BROKEN
-- guide/Firing Steps.md --
## Wedge the clay
Cone six. ^cone

![[kiln.png]]^photo

[[#^photo]]
-- files/kiln.png --
-- .trash/Thrown away.md --
`,
}

func TestGeneratorsConventions(t *testing.T) {
	for name, project := range conventionalProjects {
		t.Run(name, func(t *testing.T) { checkProject(t, name, project) })
	}
}
