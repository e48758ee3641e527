package links

import (
	"hash/maphash"

	"github.com/wend/wend/internal/text/ascii"
)

// A role is what a container is for. All but the first two are furniture.
type role uint8

const (
	roleNone role = iota
	roleMain
	roleHeader
	roleFooter
	roleAside
	roleNavigation
	roleTabs // a row of links, or panels that hold the text itself
)

// roleOfTag returns the role of the container that the current tag starts, and
// whether it is only guessed from a name.
func (r *htmlReader) roleOfTag() (_ role, guessed bool) {
	t, open := &r.tag, &r.page.open
	if t.has(attrRole) {
		if declared, known := ariaRole(r.value(attrRole)); known {
			return declared, false
		}
	}
	inSection := open[boxArticle]+open[boxSection] > 0
	switch t.box {
	case boxMain:
		return roleMain, false
	case boxNav:
		return roleNavigation, false
	case boxArticle, boxOptions:
		return roleNone, false
	case boxHeader, boxFooter, boxAside:
		// These belong to the section that they are in, if there is one.
		switch {
		case inSection:
		case t.box == boxHeader:
			return roleHeader, false
		case t.box == boxFooter:
			return roleFooter, false
		default:
			return roleAside, false
		}
	}
	named := roleNone
	// A section's id is often made from its heading.
	if t.has(attrID) && (t.box != boxSection || open[boxMain] == 0) {
		named = roleOfID(r.value(attrID))
	}
	if named == roleNone && t.has(attrClass) {
		named = r.page.classes.role(r.value(attrClass))
	}
	if (named == roleHeader || named == roleFooter) && (open[boxArticle] > 0 || t.box == boxCell) {
		return roleNone, false
	}
	return named, true
}

func ariaRole(value []byte) (_ role, known bool) {
	switch {
	case hasToken(value, "main"):
		return roleMain, true
	case hasToken(value, "banner"):
		return roleHeader, true
	case hasToken(value, "contentinfo"):
		return roleFooter, true
	case hasToken(value, "complementary"):
		return roleAside, true
	case hasToken(value, "navigation", "menu", "menubar", "toolbar", "tablist", "search"):
		return roleNavigation, true
	}
	return roleNone, hasToken(value, "article", "note", "doc-footnote", "tabpanel")
}

func roleOfID(id []byte) role {
	for _, name := range [...]string{"content", "main", "main-content", "main_content", "maincontent"} {
		if equalFold(id, name) {
			return roleMain
		}
	}
	return roleOfName(id)
}

// A classCache remembers roleOfClass, since a site repeats a few classes many times.
type classCache struct {
	seed    maphash.Seed
	entries [256]uint64 // a class's hash, with its role in place of the lowest byte
}

func (c *classCache) role(class []byte) role {
	hash := maphash.Bytes(c.seed, class)
	entry := &c.entries[uint8(hash)]
	if *entry>>8 != hash>>8 {
		*entry = hash&^0xff | uint64(roleOfClass(class))
	}
	return role(*entry)
}

func roleOfClass(class []byte) role {
	for end := len(class); end > 0; {
		start := end
		for start > 0 && class[start-1] > ' ' {
			start--
		}
		if named := roleOfName(class[start:end]); named != roleNone {
			return named
		}
		end = start - 1
	}
	return roleNone
}

type nameEnding struct {
	word string
	role role
}

// nameEndings holds the words that end the names of furniture, by their last two
// letters. Those with no role only qualify the word before them.
var nameEndings = indexEndings(map[role][]string{
	roleHeader: {"header", "masthead", "topbar"},
	roleFooter: {"footer"},
	roleAside:  {"sidebar", "aside", "widget", "widgets"},
	roleNavigation: {
		"nav", "navbar", "navigation", "menu", "menubar", "breadcrumb", "breadcrumbs", "toolbar", "tools",
	},
	roleTabs: {"tabs"},
	roleNone: {
		"area", "bottom", "box", "container", "first", "inner", "left", "links", "list", "main", "outer", "primary", "right",
		"second", "secondary", "top", "wrap", "wrapper",
	},
})

func endingSlot(beforeLast, last byte) int { return int(beforeLast&31)<<5 | int(last&31) }

func indexEndings(words map[role][]string) *[1 << 10][]nameEnding {
	endings := new([1 << 10][]nameEnding)
	for word, role := range byName(words) {
		slot := endingSlot(word[len(word)-2], word[len(word)-1])
		endings[slot] = append(endings[slot], nameEnding{word, role})
	}
	return endings
}

// roleOfName reads an id or a class by its last word, which says what the thing
// is: "site-nav" and "navWrapper" are navigation, and "nav-content" is not.
func roleOfName(name []byte) role {
	for {
		for len(name) > 0 && !ascii.IsLetter(name[len(name)-1]) {
			name = name[:len(name)-1]
		}
		ending := endingOf(name)
		if ending.word == "" {
			return roleNone
		}
		name = name[:len(name)-len(ending.word)]
		if ending.role != roleNone {
			return qualify(ending.role, name)
		}
	}
}

func endingOf(name []byte) nameEnding {
	if n := len(name); n >= 2 {
		for _, ending := range nameEndings[endingSlot(name[n-2], name[n-1])] {
			if n >= len(ending.word) && hasPrefixFold(name[n-len(ending.word):], ending.word) {
				return ending
			}
		}
	}
	return nameEnding{}
}

// qualify applies the words before a name's last: "has-sidebar" is no sidebar,
// and "table-header" is not the page's header.
func qualify(named role, before []byte) role {
	for start := 0; start < len(before); {
		end := start + 1
		for end < len(before) && before[end]-'a' < 26 {
			end++
		}
		word := before[start:end]
		if hasToken(word, "has", "with", "without", "no", "and", "show", "hide", "layout") {
			return roleNone
		}
		if (named == roleHeader || named == roleFooter) && hasToken(word, "article", "card", "column", "comment", "entry",
			"item", "message", "panel", "post", "row", "section", "table") {
			return roleNone
		}
		start = end
		for start < len(before) && !ascii.IsLetter(before[start]) {
			start++
		}
	}
	return named
}
