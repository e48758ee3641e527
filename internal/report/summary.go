package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
)

type summary struct {
	Starts     []string       `json:"starts"`
	Started    time.Time      `json:"started"`
	Updated    time.Time      `json:"updated"`
	Finished   bool           `json:"finished"`
	URLs       int            `json:"urls"`
	Fetched    int            `json:"fetched"`
	Links      int            `json:"links"`
	Bytes      int64          `json:"bytes"`
	Hosts      int            `json:"hosts"`
	Depth      int            `json:"depth"`
	States     map[string]int `json:"states"`
	MediaTypes tally          `json:"media_types"`
	// Reasons are by state.
	Reasons map[string]tally `json:"reasons"`
	// RealPages and Machinery, which is by class, are given if there is any machinery.
	RealPages *int  `json:"real_pages,omitempty"`
	Machinery tally `json:"machinery,omitempty"`

	realPages int
}

// A tally counts words. Strangers choose them, so it tells only so many apart.
type tally map[string]int

func (t tally) add(word string) {
	if _, known := t[word]; !known && len(t) >= 1000 {
		word = "other"
	}
	t[word]++
}

// leading lists the commonest words with their counts, and sums up the rest.
func (t tally) leading(n int) string {
	words := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b]-t[a], strings.Compare(a, b)) })
	var parts []string
	rest := 0
	for i, word := range words {
		if i < n {
			parts = append(parts, fmt.Sprintf("%s (%s)", safetext.Line(word), prose.Number(t[word])))
		} else {
			rest += t[word]
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprintf("others (%s)", prose.Number(rest)))
	}
	return strings.Join(parts, ", ")
}

// Summary describes the crawl as a whole.
func (r Report) Summary(ctx context.Context) error {
	info, err := r.DB.Info(ctx)
	if err != nil {
		return err
	}
	s := summary{
		Starts: []string{}, Started: info.Started.UTC(), Updated: info.Updated.UTC(), Finished: info.States[store.Pending] == 0,
		Fetched: info.Fetched, Links: info.Links, States: map[string]int{}, MediaTypes: tally{}, Reasons: map[string]tally{},
		Machinery: tally{},
	}
	for state, n := range info.States {
		s.States[store.State(state).String()] = n
		s.URLs += n
	}
	hosts := map[string]bool{}
	for p, err := range r.DB.Pages(ctx) {
		if err != nil {
			return err
		}
		s.add(&p)
		if host := hostOf(&p); host != "" && !hosts[host] {
			hosts[strings.Clone(host)] = true
		}
	}
	s.Hosts = len(hosts)
	if len(s.Machinery) > 0 {
		s.RealPages = &s.realPages
	}
	if r.JSON {
		return jsonEncoder(r.Out).Encode(s)
	}
	_, err = io.WriteString(r.Out, s.text())
	return err
}

func (s *summary) add(p *store.Page) {
	if p.Role&store.Start != 0 {
		s.Starts = append(s.Starts, p.URL)
	}
	if p.Seq != 0 && p.Depth != store.Unlinked {
		s.Depth = max(s.Depth, p.Depth)
	}
	if p.Class != store.RealPage {
		s.Machinery.add(p.Class.String())
	} else if p.State == store.OK && p.Traits&store.Followed != 0 && format.Is(p.MediaType, format.Page) {
		s.realPages++
	}
	if p.State == store.OK {
		s.Bytes += max(p.Size, 0)
		s.MediaTypes.add(cmp.Or(p.MediaType, "unknown"))
	} else if state := p.State.String(); p.Reason != "" {
		if s.Reasons[state] == nil {
			s.Reasons[state] = tally{}
		}
		s.Reasons[state].add(p.Reason)
	}
}

func (s *summary) text() string {
	var b strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&b, "%-9s"+format+"\n", append([]any{name}, args...)...)
	}
	const mostStarts = 5
	name := "Start"
	for _, start := range s.Starts[:min(len(s.Starts), mostStarts)] {
		line(name, "%s", safetext.Line(start))
		name = ""
	}
	if len(s.Starts) > mostStarts {
		line("", "and %s more", prose.Number(len(s.Starts)-mostStarts))
	}
	progress := "finished"
	if !s.Finished {
		progress = "unfinished"
	}
	const when = "2006-01-02 15:04:05"
	line("Crawl", "%s; begun %s, last fetch %s UTC", progress, s.Started.Format(when), s.Updated.Format(when))
	line("Fetched", "%s, %s, to depth %d", prose.Count(s.Fetched, "URL"), humanize.Bytes(uint64(s.Bytes)), s.Depth)
	line("Graph", "%s on %s, %s", prose.Count(s.URLs, "URL"), prose.Count(s.Hosts, "host"), prose.Count(s.Links, "link"))
	if len(s.Machinery) > 0 {
		line("Pages", "%s real; machinery: %s", prose.Number(s.realPages), s.Machinery.leading(len(s.Machinery)))
	}
	b.WriteByte('\n')
	for _, state := range listedStates() {
		name := state.String()
		detail := s.Reasons[name]
		if state == store.OK {
			detail = s.MediaTypes
		}
		if n := s.States[name]; n > 0 || state == store.Broken {
			text := fmt.Sprintf("%*s %-10s  %s", len(prose.Number(s.URLs)), prose.Number(n), name, detail.leading(3))
			b.WriteString(strings.TrimRight(text, " ") + "\n")
		}
	}
	return b.String()
}

func listedStates() []store.State {
	return []store.State{store.OK, store.Redirect, store.Broken, store.Unverified, store.Blocked, store.Skipped, store.Pending}
}

// hostOf returns a page's host even if it was never queued, or "" if its URL has none.
func hostOf(p *store.Page) string {
	if p.Host != "" {
		return p.Host
	}
	scheme, rest, _ := strings.Cut(p.URL, ":")
	authority, found := strings.CutPrefix(rest, "//")
	if !found || p.State == store.Broken { // broken without a host: it does not parse
		return ""
	}
	if scheme == "file" {
		return scheme
	}
	if end := strings.IndexAny(authority, "/?"); end >= 0 {
		authority = authority[:end]
	}
	return authority[strings.LastIndexByte(authority, '@')+1:]
}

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

type workerRow struct {
	Name    string    `json:"name"`
	Live    bool      `json:"live"`
	Fetched int       `json:"fetched"`
	Rate    float64   `json:"rate"` // URLs a second
	Started time.Time `json:"started"`
	Seen    time.Time `json:"seen"`
	Hosts   []string  `json:"hosts"`
}

func (w workerRow) cells() []string {
	state := "gone"
	if w.Live {
		state = "live"
	}
	const mostHosts = 8
	hosts := strings.Join(w.Hosts[:min(len(w.Hosts), mostHosts)], " ")
	if len(w.Hosts) > mostHosts {
		hosts += fmt.Sprintf(" and %s more", prose.Number(len(w.Hosts)-mostHosts))
	}
	return []string{w.Name, state, prose.Number(w.Fetched), fmt.Sprintf("%.1f", w.Rate), w.Seen.Format(time.RFC3339), hosts}
}

// Workers lists the processes of a shared crawl, with their hosts and rates.
func (r Report) Workers(ctx context.Context) (int, error) {
	workers, err := r.DB.Workers(ctx)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(workers, func(a, b store.Worker) int {
		return cmp.Or(a.Started.Compare(b.Started), strings.Compare(a.Name, b.Name))
	})
	t := r.table("WORKER", "STATE", ">FETCHED", ">URLS/S", "LAST SEEN", "HOSTS")
	for _, w := range workers {
		row := workerRow{Name: w.Name, Live: w.Live, Fetched: w.Fetched, Started: w.Started.UTC(), Seen: w.Seen.UTC()}
		row.Hosts = append([]string{}, w.Hosts...)
		slices.Sort(row.Hosts)
		if worked := w.Seen.Sub(w.Started); worked > 0 {
			row.Rate = float64(w.Fetched) / worked.Seconds()
		}
		if !t.add(row) {
			break
		}
	}
	return t.close()
}
