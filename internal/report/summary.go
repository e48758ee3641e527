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
