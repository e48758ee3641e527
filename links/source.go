package links

// A Dialect names the program that publishes a source document. It decides which
// extensions of the format apply, and how headings become anchors.
type Dialect string

// The dialects. A document without one is read as GitHub shows it.
const (
	Antora     Dialect = "antora"
	Docsify    Dialect = "docsify"
	Docusaurus Dialect = "docusaurus"
	GitHub     Dialect = "github"
	GitHubWiki Dialect = "github-wiki"
	Hugo       Dialect = "hugo"
	Jekyll     Dialect = "jekyll"
	MDBook     Dialect = "mdbook"
	MkDocs     Dialect = "mkdocs"
	Obsidian   Dialect = "obsidian"
	Sphinx     Dialect = "sphinx"
	VitePress  Dialect = "vitepress"
)

// In a source document, a link's Rel says what its Ref is if that is no plain URL.
// Each Ref but RelComputed's is without the syntax around it, and may end in a fragment.
const (
	// RelInclude is a file whose text stands here, and so lends its anchors.
	RelInclude = "wend:include"
	// RelListing is a file that is shown as code.
	RelListing = "wend:listing"
	// RelPage names a page in the generator's own way: Liquid's link tag, Hugo's
	// ref and relref, Sphinx's doc role and toctree, or AsciiDoc's xref.
	RelPage = "wend:page"
	// RelPost names a post, as Jekyll's post_url does.
	RelPost = "wend:post"
	// RelLabel names a label of the whole project, as Sphinx's ref role does.
	RelLabel = "wend:label"
	// RelWiki is the name in a [[wikilink]], with its heading as it is written.
	RelWiki = "wend:wiki"
	// RelAddress is a path from the site's base URL, which a template puts before it.
	RelAddress = "wend:address"
	// RelAsset is a file that the generator looks for in a place of its own, as
	// for an image directive or an MDX import.
	RelAsset = "wend:asset"
	// RelComputed is known only once the site is built. The link has NoFetch.
	RelComputed = "wend:computed"
	// RelIgnored has been silenced by a comment or an attribute. The link has NoFetch.
	RelIgnored = "wend:ignored"
)
