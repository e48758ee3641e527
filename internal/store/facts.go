package store

import (
	"encoding/binary"
	"iter"
	"strings"
	"time"
)

// Facts are what a fetch learned of a page, besides its links.
type Facts struct {
	Canonical    string // the URL that it names as its own, as a Page's URL; or ""
	Language     string
	Translations Translations
	ResponseTime time.Duration // until the head of the answer came; kept to the microsecond
	// CertificateEnd is when the server's certificate runs out, in Unix seconds, or 0.
	CertificateEnd int64
	// Fingerprint is a hash of the title and the main text, less clocks and tokens.
	// Digest covers where the main text's links lead, too. Both are 0 unless the
	// page is HTML.
	Fingerprint, Digest uint64
}

// A Translation is what a link with an hreflang names.
type Translation struct{ Language, URL string }

// Translations has a line for each: the language, a tab and the URL.
type Translations string

// PackTranslations returns the stored form. Neither part may hold a tab or a line feed.
func PackTranslations(list []Translation) Translations {
	var packed strings.Builder
	for _, t := range list {
		packed.WriteString(t.Language + "\t" + t.URL + "\n")
	}
	return Translations(Text(packed.String()))
}

// All yields the translations in the page's order.
func (packed Translations) All() iter.Seq[Translation] {
	return func(yield func(Translation) bool) {
		for line := range strings.Lines(string(packed)) {
			language, url, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if !yield(Translation{language, url}) {
				return
			}
		}
	}
}

// A Class says whether a URL is a real page, or what kind of machinery. The
// numbers are stored, and the page_facts view words them.
type Class uint8

// The classes. Only a crawl that prunes gives any but RealPage.
const (
	RealPage Class = iota
	NoIndexPage
	CanonicalElsewhere
	Duplicate
	Variant    // another view of a page, with nothing new in it
	NothingNew // a date, a hash or a page number leads to it, and it has nothing new
	Feed
	LoginPage
	Soft404          // it answers as a made-up URL does
	RedirectsToFront // as a made-up URL does
	// DeadTool is a link that the site's template makes for each page, and that
	// is dead here, or was wherever it was tried.
	DeadTool
	numClasses
)

// String says why a URL is no real page, or returns "".
func (c Class) String() string {
	return [...]string{
		"", "noindex", "canonical elsewhere", "duplicate", "variant", "nothing new", "feed", "login page",
		"soft 404", "redirects to the front page", "dead tool",
	}[c]
}

// A Classing gives a page its class.
type Classing struct {
	ID    ID
	Class Class
	// Real is the real page that this one is folded into, or 0. For a DeadTool it
	// is the one broken page that stands for all of that tool's.
	Real ID
}

// An Admission queues a page that pruning has held back.
type Admission struct {
	ID    ID
	Host  string
	Round int // from 1
}

// A Lesson is something that the crawl has learned of a site, and that every
// worker and every later run must know. A key has one value at a time.
type Lesson struct{ Key, Value string }

// A Note is what pruning keeps of a link that it may have held back. The zero
// value is no note.
type Note struct {
	// Text is a hash of the link's text, with the page's own name masked. It is never 0.
	Text uint32
	// Tool says that the link's URL repeats the name of the page that holds it.
	Tool bool
	// Template says that the link stands outside the page's main text.
	Template bool
	// Embed says that the page only loads the target.
	Embed bool
	// Ordinary says that only a doubt about the page itself held the link back.
	Ordinary bool
}

// MaxWords is the most words that are kept of a page.
const MaxWords = 256

// Evidence is what pruning keeps of one page.
type Evidence struct {
	Source ID
	Words  []uint32 // the lowest hashes of the words and phrases in its title and main text, in order
	Links  []NotedLink
}

// A NotedLink is a target, and the note on the link to it.
type NotedLink struct {
	Target ID
	Note
}

const noteBits = 4

func (n *Note) flags() [noteBits]*bool {
	return [...]*bool{&n.Tool, &n.Template, &n.Embed, &n.Ordinary}
}

// AppendEvidence appends the stored form of a result's words and notes, or
// nothing if it has none. ids[i] is the ID of r.Targets[i].
func AppendEvidence(dst []byte, r *Result, ids []ID) []byte {
	start := len(dst)
	dst = binary.AppendUvarint(dst, uint64(len(r.Words)))
	for _, word := range r.Words {
		dst = binary.LittleEndian.AppendUint32(dst, word)
	}
	for i := range r.Targets {
		note := r.Targets[i].Note
		if note.Text == 0 {
			continue
		}
		packed := uint64(ids[i]) << noteBits
		for bit, flag := range note.flags() {
			if *flag {
				packed |= 1 << bit
			}
		}
		dst = binary.LittleEndian.AppendUint32(binary.AppendUvarint(dst, packed), note.Text)
	}
	if len(dst) == start+1 {
		return dst[:start]
	}
	return dst
}

// UnpackEvidence reads what AppendEvidence wrote.
func UnpackEvidence(source ID, packed []byte) (Evidence, error) {
	const hashSize = 4
	words, n := binary.Uvarint(packed)
	if n <= 0 || words > uint64(len(packed)-n)/hashSize {
		return Evidence{}, errDamaged
	}
	e := Evidence{Source: source, Words: make([]uint32, words)}
	packed = packed[n:]
	for i := range e.Words {
		e.Words[i] = binary.LittleEndian.Uint32(packed)
		packed = packed[hashSize:]
	}
	for len(packed) > 0 {
		link, n := binary.Uvarint(packed)
		if n <= 0 || len(packed) < n+hashSize {
			return Evidence{}, errDamaged
		}
		note := Note{Text: binary.LittleEndian.Uint32(packed[n:])}
		for bit, flag := range note.flags() {
			*flag = link&(1<<bit) != 0
		}
		e.Links = append(e.Links, NotedLink{ID(link >> noteBits), note})
		packed = packed[n+hashSize:]
	}
	return e, nil
}
