package page

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The index lets a page find any of a million others and load only a few parts. It
// is a sorted list of keys, each with the ids of its pages, cut into shards.
// web/words.js makes the same keys of a query.

const (
	postingsPerPage  = 4       // in a shard, for each page that a tile holds
	postingsPerBatch = 1 << 22 // that are in memory at once

	// No UTF-8 starts with these, so they set the hashes apart from words.
	labelKey, urlKey = 0xfe, 0xff
)

// A key is the start of a word, or a hash of a whole label or URL.
type key [12]byte

func (k *key) bucket() uint16 { return binary.BigEndian.Uint16(k[:]) }

func (k *key) String() string {
	if k[0] >= labelKey {
		return hex.EncodeToString(k[:5])
	}
	return hex.EncodeToString(bytes.TrimRight(k[:], "\x00"))
}

func hashKey(kind byte, text string) key {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text)) // it never fails
	k := key{kind}
	binary.BigEndian.PutUint32(k[1:], hash.Sum32())
	return k
}

// fold makes text comparable, whatever its case, accents and percent-escapes.
func fold(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil && utf8.ValidString(decoded) {
		text = decoded
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r >= utf8.RuneSelf && unicode.IsMark(r):
			return -1
		case r == 'ς':
			return 'σ'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// appendWords appends a text's runs of letters and digits. In scripts that have no
// spaces, each character is a word.
func appendWords(words []string, text string) []string {
	text, start := fold(text), 0
	for i, r := range text {
		isWord := unicode.IsLetter(r) || unicode.IsNumber(r)
		standsAlone := isWord && r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if isWord && !standsAlone {
			continue
		}
		if start < i {
			words = append(words, text[start:i])
		}
		start = i + utf8.RuneLen(r)
		if standsAlone {
			words = append(words, text[i:start])
		}
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words
}

// eachKey visits the keys of all pages, by id. A page may have a key twice.
func (s *site) eachKey(visit func(k key, id int32)) {
	var words []string
	for id, page := range s.pageOf {
		p := &s.Pages[page]
		words = appendWords(words[:0], s.Labels[page])
		visit(hashKey(labelKey, strings.Join(words, " ")), int32(id))
		visit(hashKey(urlKey, p.URL), int32(id))
		if p.Title != s.Labels[page] {
			words = appendWords(words, p.Title)
		}
		words = appendWords(words, strings.TrimPrefix(p.URL, s.Root))
		for _, word := range words {
			var k key
			copy(k[:], word)
			visit(k, int32(id))
		}
	}
}

type posting struct {
	key key
	id  int32
}

// writeIndex saves shards of about some number of postings, and a list of their first keys.
func (s *site) writeIndex(ctx context.Context, save saver, shardSize int) error {
	counts := make([]int, 1<<16)
	s.eachKey(func(k key, _ int32) { counts[k.bucket()]++ })
	firstKeys := []string{}
	var batch []posting
	for from, to := 0, 0; from < len(counts); from = to {
		size := 0
		for ; to < len(counts) && (size == 0 || size+counts[to] <= postingsPerBatch); to++ {
			size += counts[to]
		}
		batch = slices.Grow(batch[:0], size)
		s.eachKey(func(k key, id int32) {
			if bucket := int(k.bucket()); from <= bucket && bucket < to {
				batch = append(batch, posting{k, id})
			}
		})
		slices.SortFunc(batch, comparePostings)
		shards, first := cutShards(slices.Compact(batch), shardSize), len(firstKeys)
		for _, shard := range shards {
			firstKeys = append(firstKeys, shard[0].key.String())
		}
		if err := saveAll(ctx, save, "words", first, len(firstKeys), func(number int) any { return shardData(shards[number-first]) }); err != nil {
			return err
		}
	}
	return saveAll(ctx, save, "shards", 0, 1, func(int) any { return firstKeys })
}

func comparePostings(a, b posting) int {
	order := binary.BigEndian
	if x, y := order.Uint64(a.key[:]), order.Uint64(b.key[:]); x != y {
		return cmp.Compare(x, y)
	}
	return cmp.Or(cmp.Compare(order.Uint32(a.key[8:]), order.Uint32(b.key[8:])), cmp.Compare(a.id, b.id))
}

// cutShards never parts the postings of one key.
func cutShards(postings []posting, size int) (shards [][]posting) {
	for len(postings) > 0 {
		end := min(size, len(postings))
		for end < len(postings) && postings[end].key == postings[end-1].key {
			end++
		}
		shards, postings = append(shards, postings[:end]), postings[end:]
	}
	return shards
}

// shardData gives each key its ids, as steps.
func shardData(postings []posting) map[string][]int32 {
	ids := map[string][]int32{}
	for len(postings) > 0 {
		var list []int32
		for k := postings[0].key; len(list) < len(postings) && postings[len(list)].key == k; {
			list = append(list, postings[len(list)].id)
		}
		ids[postings[0].key.String()], postings = toSteps(list), postings[len(list):]
	}
	return ids
}
