package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

type hostRow struct {
	Host       string `json:"host"`
	URLs       int    `json:"urls"`
	OK         int    `json:"ok"`
	Redirect   int    `json:"redirect"`
	Broken     int    `json:"broken"`
	Unverified int    `json:"unverified"`
	Blocked    int    `json:"blocked"`
	Skipped    int    `json:"skipped"`
	Pending    int    `json:"pending"`
}

func (h *hostRow) counts() [store.NumStates]*int {
	return [...]*int{
		store.OK: &h.OK, store.Redirect: &h.Redirect, store.Broken: &h.Broken, store.Unverified: &h.Unverified,
		store.Blocked: &h.Blocked, store.Skipped: &h.Skipped, store.Pending: &h.Pending,
	}
}

func (h *hostRow) cells() []string {
	cells := []string{h.Host, prose.Number(h.URLs)}
	for _, state := range listedStates() {
		cells = append(cells, prose.Number(*h.counts()[state]))
	}
	return cells
}

// Hosts counts each host's URLs by state, the largest host first.
func (r Report) Hosts(ctx context.Context) (int, error) {
	hosts := map[string]*hostRow{}
	for p, err := range r.DB.Pages(ctx) {
		if err != nil {
			return 0, err
		}
		name := hostOf(&p)
		if name == "" {
			continue
		}
		h := hosts[name]
		if h == nil {
			h = &hostRow{Host: strings.Clone(name)}
			hosts[h.Host] = h
		}
		h.URLs++
		*h.counts()[p.State]++
	}
	t := r.table("HOST", ">URLS", ">OK", ">REDIRECT", ">BROKEN", ">UNVERIFIED", ">BLOCKED", ">SKIPPED", ">PENDING")
	largestFirst := func(a, b *hostRow) int { return cmp.Or(b.URLs-a.URLs, strings.Compare(a.Host, b.Host)) }
	for _, h := range slices.SortedFunc(maps.Values(hosts), largestFirst) {
		if !t.add(h) {
			break
		}
	}
	return t.close()
}

// hostOf returns a page's host even if it was never queued, or "" if its URL has none.
func hostOf(p *store.Page) string {
	switch {
	case p.Host != "":
		return p.Host
	case p.State == store.Broken: // broken without a host: it does not parse
		return ""
	case strings.HasPrefix(p.URL, "file://"):
		return "file"
	}
	return graph.HostOf(p.URL)
}
