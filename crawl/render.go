package crawl

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/rendering"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// A Renderer runs pages' scripts. The one there is, is the Browser of package render.
type Renderer = rendering.Renderer

// A RenderMode says which pages a [Renderer] is given.
type RenderMode string

// The modes. The default is RenderAuto.
const (
	// RenderAuto renders a page that has scripts and next to no links, or lacks an
	// anchor, or whose scripts have added links to one of the first pages that had them.
	RenderAuto   RenderMode = "auto"
	RenderAlways RenderMode = "always"
)

// renderForAnchors queues again the pages whose scripts have not been run, and that
// lack an anchor which a link names.
func (r *run) renderForAnchors(ctx context.Context, b *store.Batch) error {
	if r.rules.Render != settings.RenderAuto {
		return nil
	}
	unrendered, redirects := map[store.ID]string{}, map[store.ID]bool{}
	for p, err := range r.store.Pages(ctx, store.OK, store.Redirect) {
		if err != nil {
			return err
		}
		if p.State == store.Redirect {
			redirects[p.ID] = true
		} else if p.Traits&(store.Scripted|store.Rendered) == store.Scripted && !r.rules.MustRender(p.URL) {
			unrendered[p.ID] = p.URL
		}
	}
	if len(unrendered) == 0 {
		return nil
	}
	// Names are kept as hashes, which take a fifth of the memory.
	type anchor struct {
		page store.ID
		name uint64
	}
	has, wanted, next := map[anchor]bool{}, map[anchor]bool{}, map[store.ID]store.ID{}
	for content, err := range r.store.Contents(ctx) {
		if err != nil {
			return err
		}
		for _, name := range content.Anchors {
			has[anchor{content.Source, xxh3.HashString(name)}] = true
		}
		for _, l := range content.Links {
			if redirects[content.Source] {
				next[content.Source] = l.Target
			} else if route, name := graph.SplitRoute(l.Fragment); route == "" && name != "" && name != "top" {
				wanted[anchor{l.Target, xxh3.HashString(weburl.Unescape(name))}] = true
			}
		}
	}
	for a := range wanted {
		a.page = graph.End(a.page, func(id store.ID) (store.ID, bool) { return next[id], next[id] != 0 })
		if url := unrendered[a.page]; url != "" && !has[a] {
			delete(unrendered, a.page)
			b.Requeue, b.Lessons = append(b.Requeue, a.page), append(b.Lessons, policy.RenderLesson(url))
			r.rules.Learn(policy.RenderLesson(url))
		}
	}
	return nil
}
