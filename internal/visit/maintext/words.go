package maintext

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	minHexWord = 7 // as in a short commit id
	maxEntity  = len("&CounterClockwiseContourIntegral;")

	fnvOffset = 2166136261
	fnvPrime  = 16777619
)

// AppendWords appends a hash of each word of the text. A word is a run of letters
// and digits in any script, and ASCII case makes no difference. Character references,
// numbers, hex strings of seven or more and random tokens are left out.
func AppendWords(dst []uint32, text []byte) []uint32 {
	checked := 0 // the end of the last token that proved not to be random
	for i := 0; i < len(text); {
		if text[i] == '&' {
			i = entityEnd(text, i)
			continue
		}
		if i >= checked {
			checked = tokenEnd(text, i)
			if isRandom(text[i:checked]) {
				i = checked
				continue
			}
		}
		end, hasLetter := wordEnd(text, i)
		if end == i {
			_, size := utf8.DecodeRune(text[i:])
			end += size
		} else if hasLetter && !isHexWord(text[i:end]) {
			dst = append(dst, hashWord(text[i:end]))
		}
		i = end
	}
	return dst
}

// phraseBit is set in the hash of a phrase, and clear in that of a word.
const phraseBit = 1

// IsPhrase reports whether a hash is a phrase's, and not a word's.
func IsPhrase(hash uint32) bool { return hash&phraseBit != 0 }

// AppendWordsAndPhrases is like [AppendWords], and also appends a hash of each three
// words in a row on one line. Once a site has used all the common words, only
// phrases show that a text is new.
func AppendWordsAndPhrases(dst []uint32, text []byte) []uint32 {
	for line := range bytes.Lines(text) {
		start := len(dst)
		dst = AppendWords(dst, line)
		for i, end := start+2, len(dst); i < end; i++ {
			dst = append(dst, mix((dst[i-2]*fnvPrime+dst[i-1])*fnvPrime+dst[i])|phraseBit)
		}
	}
	return dst
}

// Sketch returns the smallest distinct hashes, at most the given number, in order.
// It overwrites words.
func Sketch(words []uint32, most int) []uint32 {
	slices.Sort(words)
	words = slices.Compact(words)
	return words[:min(len(words), max(most, 0))]
}

// entityEnd returns the offset after the character reference at i, or after a lone "&".
func entityEnd(text []byte, i int) int {
	for end := i + 1; end < min(len(text), i+maxEntity); end++ {
		if c := text[end]; c == ';' {
			return end + 1
		} else if !isLetter(c) && !isDigit(c) && c != '#' {
			break
		}
	}
	return i + 1
}

func wordEnd(text []byte, i int) (end int, hasLetter bool) {
	for i < len(text) {
		c, size := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(text[i:])
		}
		if unicode.IsLetter(c) {
			hasLetter = true
		} else if !unicode.IsDigit(c) && (c < utf8.RuneSelf || !unicode.IsMark(c)) {
			break
		}
		i += size
	}
	return i, hasLetter
}

// isHexWord wants a digit, since "defaced" is a word.
func isHexWord(word []byte) bool {
	if len(word) < minHexWord {
		return false
	}
	var all uint8
	for _, c := range word {
		if classes[c] == 0 {
			return false
		}
		all |= classes[c]
	}
	return all&(classNotHex|classDigit) == classDigit
}

// hashWord is FNV-1a of the word in lower case, mixed so that the smallest hashes
// are a fair sample of short words too.
func hashWord(word []byte) uint32 {
	h := uint32(fnvOffset)
	for _, c := range word {
		if isLetter(c) {
			c |= 0x20
		}
		h = (h ^ uint32(c)) * fnvPrime
	}
	return mix(h) &^ phraseBit
}

func mix(h uint32) uint32 { return (h ^ h>>16) * 0x9e3779b1 }
