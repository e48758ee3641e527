package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/prose"
)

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
