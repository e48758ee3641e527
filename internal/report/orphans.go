package report

import (
	"context"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

type orphanRow struct {
	URL string `json:"url"`
	// In is "folder" or "sitemap".
	In    string `json:"in"`
	State string `json:"state"`
	// Inlinks counts the pages that link to it, which are out of reach too.
	Inlinks int    `json:"inlinks"`
	Title   string `json:"title,omitempty"`
}

func (o orphanRow) cells() []string {
	return []string{o.URL, o.In, o.State, prose.Number(o.Inlinks), o.Title}
}

// Orphans lists the pages of a folder or sitemap that no links lead to from a
// start. If only sitemaps were starts, it lists those that no page links to.
func (r Report) Orphans(ctx context.Context) (int, error) {
	var roles []store.Role
	var starts []node
	g, err := readNodes(ctx, r.DB, func(p *store.Page) error {
		if p.Role&(store.Start|store.Sitemap) == store.Start {
			starts = append(starts, node(len(roles)))
		}
		roles = append(roles, p.Role)
		return nil
	})
	if err != nil {
		return 0, err
	}
	inSitemap, inlinks := make([]bool, len(roles)), make([]int32, len(roles))
	err = g.readArcs(r.DB.Edges(ctx), func(source node, a arc) bool {
		if roles[source]&store.Sitemap != 0 {
			inSitemap[a.target()] = true
			return false
		}
		if a.target() != source {
			inlinks[a.target()]++
		}
		return true
	})
	if err != nil {
		return 0, err
	}
	from := g.search(starts, everyArc)
	orphans := map[store.ID]bool{}
	for n, role := range roles {
		linked := from[n] != unreached || len(starts) == 0 && inlinks[n] > 0
		if !linked && role&store.Sitemap == 0 && (role&store.Listed != 0 || inSitemap[n]) {
			orphans[g.ids[n]] = true
		}
	}
	t := r.table("URL", "IN", "STATE", ">INLINKS", "TITLE")
	for p, err := range pagesIn(ctx, r.DB, orphans) {
		if err != nil {
			return 0, err
		}
		row := orphanRow{p.URL, "sitemap", p.State.String(), int(inlinks[g.nodes[p.ID]]), p.Title}
		if p.Role&store.Listed != 0 {
			row.In = "folder"
		}
		if !t.add(row) {
			break
		}
	}
	return t.close()
}
