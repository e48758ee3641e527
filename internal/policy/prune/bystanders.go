package prune

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// maxBystanders is how many a review keeps whole. Any more are only counted, so
// that its memory grows with a site's machinery and not with its pages.
const maxBystanders = 20_000

// bystanders are the plain pages that nothing doubtful has to do with. They are
// real whatever a review finds.
type bystanders struct {
	involved idSet           // in a noted link, at either end
	named    map[uint64]bool // hashes of URLs and of contents that a doubtful page or a redirect has
	// words has those of doubtful pages, and whether a counted page has each too.
	words map[uint32]bool

	kept    int
	counted idSet
	total   int                            // of the counted
	byHost  map[string]int                 // likewise
	missing map[string]*policy.MissingPage // by kind
}

// An idSet takes a bit for each ID, as they come in runs from 1.
type idSet []uint64

func (s *idSet) add(id store.ID) {
	if missing := int(id/64) + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]uint64, missing)...)
	}
	(*s)[id/64] |= 1 << (id % 64)
}

func (s *idSet) has(id store.ID) bool { return int(id/64) < len(*s) && (*s)[id/64]&(1<<(id%64)) != 0 }

// survey learns what tells bystanders from other pages. A small crawl has no need.
func (b *bystanders) survey(ctx context.Context, db store.Writer, hasDoubts bool) error {
	info, err := db.Info(ctx)
	if err != nil || info.States[store.OK] <= maxBystanders {
		return err
	}
	*b = bystanders{named: map[uint64]bool{}, words: map[uint32]bool{}, byHost: map[string]int{}, missing: map[string]*policy.MissingPage{}}
	var doubtful idSet
	states := []store.State{store.Redirect}
	if hasDoubts {
		states = append(states, store.Pending, store.OK, store.Unverified)
	}
	for p, err := range db.Pages(ctx, states...) {
		if err != nil {
			return err
		}
		if p.Redirect != "" {
			b.named[xxh3.HashString(p.Redirect)] = true
		}
		if p.Traits&store.Doubtful != 0 {
			doubtful.add(p.ID)
			b.named[xxh3.HashString(p.Canonical)], b.named[p.Digest], b.named[p.Fingerprint] = true, true, true
		}
	}
	for e, err := range db.Evidence(ctx) {
		if err != nil {
			return err
		}
		for _, l := range e.Links {
			b.involved.add(e.Source)
			b.involved.add(l.Target)
		}
		if doubtful.has(e.Source) {
			for _, word := range e.Words {
				b.words[word] = false
			}
		}
	}
	return nil
}

// count takes a page if it is a bystander and enough have been kept.
func (b *bystanders) count(u weburl.URL, p *store.Page, rules *policy.Rules) bool {
	isPlain := b.named != nil && p.State == store.OK && p.Role == 0 && p.Class == store.RealPage && p.Round == 0 &&
		p.Traits&(store.Followed|store.Doubtful) == store.Followed && format.Is(p.MediaType, format.WebPage)
	if !isPlain || b.involved.has(p.ID) || b.named[xxh3.HashString(p.URL)] || b.named[p.Digest] || b.named[p.Fingerprint] {
		return false
	}
	if b.kept < maxBystanders {
		b.kept++
		return false
	}
	kind := policy.MissingKind(u, p.Traits&store.Static != 0)
	missing, known := b.missing[kind]
	if !known {
		missing = rules.MissingPage(kind)
		b.missing[kind] = missing
	}
	if missing != nil && (missing.Fingerprint == p.Fingerprint || missing.TitleSaysSo && saysMissingToo(u, p.Title, missing)) {
		return false
	}
	b.counted.add(p.ID)
	b.total++
	b.byHost[u.Host()]++
	return true
}

// noteWords takes the words of a counted page.
func (b *bystanders) noteWords(words []uint32) {
	for _, word := range words {
		if _, wanted := b.words[word]; wanted {
			b.words[word] = true
		}
	}
}
