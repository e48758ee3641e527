package links

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/internal/text/patterns"
)

var hyphens = patterns.Lazy(`-{2,}`)

// githubSlug gives lower case, hyphens for spaces, and no punctuation or symbols.
func githubSlug(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == ' ' || c == '-':
			return '-'
		case unicode.In(c, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic):
			return c
		}
		return -1
	}, lowerCase(text))
}

// pythonSlug follows Python-Markdown, which keeps only ASCII and joins runs of hyphens.
func pythonSlug(text string) string {
	kept := strings.Map(func(c rune) rune {
		if c < unicode.MaxASCII && (isAlphanumeric(byte(c)) || isSpace(byte(c)) || c == '_' || c == '-') {
			return c
		}
		return -1
	}, norm.NFKD.String(text))
	return hyphens().ReplaceAllString(strings.Join(strings.Fields(strings.ToLower(kept)), "-"), "-")
}

// vitePressSlug makes one hyphen of each run of punctuation and space.
func vitePressSlug(text string) string {
	words := strings.FieldsFunc(withoutAccents(text), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("~`!@#$%^&*()-_+=[]{}|\\;:\"'“”‘’<>,.?/", c)
	})
	return guardDigit(lowerCase(strings.Join(words, "-")))
}

func bookSlug(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return '-'
		case c == '_' || c == '-' || unicode.In(c, unicode.L, unicode.N, unicode.Other_Alphabetic):
			return c
		}
		return -1
	}, text)
}

func docsifySlug(text string) string {
	return guardDigit(strings.Map(func(c rune) rune {
		switch {
		case 0x2000 <= c && c <= 0x206f, 0x2e00 <= c && c <= 0x2e7f, strings.ContainsRune("\\'!\"#$%&()*+,./:;<=>?@[]^`{|}~", c):
			return -1
		case unicode.IsSpace(c):
			return '-'
		}
		return c
	}, lowerASCII(text)))
}

// obsidianSlug gives the words of a heading, by which a wikilink finds it.
func obsidianSlug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsPunct(c) || c < unicode.MaxASCII && unicode.IsSymbol(c)
	}), " ")
}

// guardDigit puts an underscore before a leading digit, which no CSS identifier has.
func guardDigit(slug string) string {
	if slug != "" && ascii.IsDigit(slug[0]) {
		return "_" + slug
	}
	return slug
}

func withoutAccents(text string) string {
	return strings.Map(func(c rune) rune {
		if 0x300 <= c && c <= 0x36f {
			return -1
		}
		return c
	}, norm.NFKD.String(text))
}

func dropEmoji(c rune) rune {
	if unicode.In(c, unicode.So, unicode.Variation_Selector) {
		return -1
	}
	return c
}

func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		lower[i] = toLower(c)
	}
	return string(lower)
}

// lowerCase applies Unicode's full mapping, which differs from the simple one in
// this letter alone where context is ignored.
func lowerCase(s string) string { return strings.ToLower(strings.ReplaceAll(s, "İ", "i\u0307")) }
