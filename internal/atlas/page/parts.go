package page

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"github.com/wend/wend/internal/atlas/survey"
)

const (
	pagesPerLinks = 256
	itemsPerPart  = 500
)

// These types are described in web/site.js.
type (
	pageData struct {
		URL    string   `json:"url"`
		Title  string   `json:"title"`
		Label  string   `json:"label"`
		State  string   `json:"state"`
		Reason string   `json:"reason,omitempty"`
		X      float32  `json:"x"`
		Y      float32  `json:"y"`
		Region int32    `json:"region"`
		Depth  int      `json:"depth"`
		Rank   int32    `json:"rank"`
		Marks  []uint16 `json:"marks"`
	}
	itemData struct {
		URL     string       `json:"url"`
		Detail  string       `json:"detail"`
		Page    int32        `json:"page"`
		Sources []sourceData `json:"sources"`
	}
	sourceData struct {
		URL    string `json:"url"`
		Page   int32  `json:"page"`
		Line   int    `json:"line,omitempty"`
		Column int    `json:"column,omitempty"`
		Place  string `json:"place,omitempty"`
		Text   string `json:"text"`
	}
)

// A saver keeps a packed part. It is called concurrently.
type saver func(name, packed string) error

var packers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// pack returns a value as gzipped JSON in base 64.
func pack(value any) (string, error) {
	var packed strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &packed)
	packer := packers.Get().(*gzip.Writer)
	defer packers.Put(packer)
	packer.Reset(encoder)
	err := json.NewEncoder(packer).Encode(value)
	_, _ = packer.Close(), encoder.Close() // a Builder takes all that is written
	return packed.String(), err
}

// saveAll makes and saves the parts of one kind, on all cores.
func saveAll(ctx context.Context, save saver, kind string, from, to int, part func(number int) any) error {
	work, failed := errgroup.WithContext(ctx)
	work.SetLimit(runtime.GOMAXPROCS(0))
	for number := from; number < to && failed.Err() == nil; number++ {
		work.Go(func() error {
			packed, err := pack(part(number))
			if err != nil {
				return err
			}
			return save(fmt.Sprintf("%s-%d", kind, number), packed)
		})
	}
	if err := work.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func partsFor(count, perPart int) int { return (count + perPart - 1) / perPart }

func (s *site) writeParts(ctx context.Context, save saver) error {
	var items []*survey.Item
	for _, list := range s.Lists {
		for _, kind := range list.Kinds {
			for i := range kind.Items {
				items = append(items, &kind.Items[i])
			}
		}
	}
	sets := s.sets()
	for _, kind := range []struct {
		name  string
		count int
		part  func(number int) any
	}{
		{"pages", len(s.tiles), s.pagesPart},
		{"links", partsFor(len(s.Pages), pagesPerLinks), s.linksParts(items)},
		{"set", len(sets), func(number int) any { return s.steps(sets[number]()) }},
		{"items", partsFor(len(items), itemsPerPart), func(number int) any {
			return s.itemsPart(items[number*itemsPerPart : min((number+1)*itemsPerPart, len(items))])
		}},
	} {
		if err := saveAll(ctx, save, kind.name, 0, kind.count, kind.part); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) pagesPart(number int) any {
	t := s.tiles[number]
	part := make([]pageData, t.Count)
	for k, page := range s.pageOf[t.First:][:t.Count] {
		p, at := &s.Pages[page], round(s.Points[page])
		part[k] = pageData{p.URL, p.Title, s.Labels[page], p.State, p.Reason, at.X, at.Y, s.RegionOf[page], p.Depth, s.rank[page], make([]uint16, len(s.marks))}
		for overlay, marks := range s.marks {
			part[k].Marks[overlay] = marks[page]
		}
	}
	return part
}

// linksParts returns a function that makes a part with the targets, the sources and
// the items of some pages.
func (s *site) linksParts(items []*survey.Item) func(number int) any {
	var holdings []int64 // a page in the high half, and an item in the low
	for number, item := range items {
		holdings = append(holdings, int64(item.Page)<<32|int64(number))
		for _, source := range item.Sources {
			holdings = append(holdings, int64(source.Page)<<32|int64(number))
		}
	}
	slices.Sort(holdings)
	holdings = slices.Compact(holdings)
	sources := s.Links.Reverse()
	return func(number int) any {
		var part [][3][]int32
		for _, page := range s.pageOf[number*pagesPerLinks : min((number+1)*pagesPerLinks, len(s.pageOf))] {
			held := []int32{}
			at, _ := slices.BinarySearch(holdings, int64(page)<<32)
			for ; at < len(holdings) && int32(holdings[at]>>32) == page; at++ {
				held = append(held, int32(holdings[at]))
			}
			part = append(part, [3][]int32{s.steps(s.Links.Of(int(page))), s.steps(sources.Of(int(page))), toSteps(held)})
		}
		return part
	}
}

// sets returns a function that lists the pages for each region, and then for each group.
func (s *site) sets() (sets []func() []int32) {
	for _, members := range s.members {
		sets = append(sets, func() []int32 { return members })
	}
	for k, overlay := range s.overlays {
		for g := range overlay.Groups {
			sets = append(sets, func() (pages []int32) {
				for page, marks := range s.marks[k] {
					if marks>>g&1 != 0 {
						pages = append(pages, int32(page))
					}
				}
				return pages
			})
		}
	}
	return sets
}

func (s *site) itemsPart(items []*survey.Item) []itemData {
	id := func(page int32) int32 {
		if page == survey.Nowhere {
			return page
		}
		return s.idOf[page]
	}
	part := make([]itemData, len(items))
	for k, item := range items {
		part[k] = itemData{item.URL, item.Detail, id(item.Page), make([]sourceData, len(item.Sources))}
		for i, at := range item.Sources {
			part[k].Sources[i] = sourceData{at.URL, id(at.Page), at.Line, at.Column, at.Place, at.Text}
		}
	}
	return part
}

// steps returns the ids of some pages in order, each less the one before.
func (s *site) steps(pages []int32) []int32 {
	ids := make([]int32, len(pages))
	for k, page := range pages {
		ids[k] = s.idOf[page]
	}
	slices.Sort(ids)
	return toSteps(ids)
}

func toSteps(ascending []int32) []int32 {
	for k := len(ascending) - 1; k > 0; k-- {
		ascending[k] -= ascending[k-1]
	}
	return ascending
}
