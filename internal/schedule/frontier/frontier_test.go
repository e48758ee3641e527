package frontier

import (
	"slices"
	"testing"
	"time"

	"github.com/wend/wend/internal/store"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func fill(f *Frontier, name string, pace Pace, ranks ...int64) *Host {
	h := f.hosts[name]
	if h == nil {
		h = f.AddHost(name, pace)
	}
	var entries []store.Entry
	for _, rank := range ranks {
		entries = append(entries, store.Entry{ID: store.ID(rank), Rank: rank})
	}
	f.Add(h, entries, 4)
	return h
}

// drain starts all that may start at once.
func drain(f *Frontier, now time.Time) (ranks []int64, wake time.Time) {
	for {
		job, wake := f.Next(now, true)
		if job == nil {
			return ranks, wake
		}
		job.Host.Started(now)
		ranks = append(ranks, job.Rank)
	}
}

func TestOrderAndSlots(t *testing.T) {
	f := New(false)
	fill(f, "a", Pace{Slots: 2}, 3, 1, 2)
	fill(f, "b", Pace{Slots: 2}, 9)
	fill(f, "a", Pace{}, 1, 2)
	if got, wake := drain(f, noon); !slices.Equal(got, []int64{1, 9, 2}) || !wake.IsZero() || f.Queued() != 1 {
		t.Errorf("started %v, wake %v, %d left", got, wake, f.Queued())
	}
}

func TestWindowKeepsTheLowestRanks(t *testing.T) {
	f := New(false)
	fill(f, "a", Pace{Slots: 9}, 5, 6, 7)
	h := fill(f, "a", Pace{}, -2, -1)
	if got, _ := drain(f, noon); !slices.Equal(got, []int64{-2, -1, 5, 6}) || h.Held() != 4 {
		t.Errorf("started %v, holding %d", got, h.Held())
	}
}

func TestPauseDelaysOthersOnlyWhenStrict(t *testing.T) {
	for strict, want := range map[bool][]int64{false: {9}, true: nil} {
		f := New(strict)
		fill(f, "slow", Pace{Slots: 1}, 1).Rest(noon, time.Second)
		fill(f, "fast", Pace{Slots: 1}, 9)
		got, wake := drain(f, noon)
		if !slices.Equal(got, want) || !wake.Equal(noon.Add(time.Second)) {
			t.Errorf("strict %v: started %v, wake %v", strict, got, wake)
		}
		got, _ = drain(f, wake)
		if got[0] != 1 {
			t.Errorf("strict %v: after the pause, started %v", strict, got)
		}
	}
}

func TestWithoutFundsOnlyPaidJobsStart(t *testing.T) {
	f := New(false)
	fill(f, "a", Pace{Slots: 1}, 1)
	fill(f, "b", Pace{Slots: 1}, 2).queue[0].Paid = true
	if job, _ := f.Next(noon, false); job == nil || job.Rank != 2 {
		t.Fatalf("got %+v", job)
	}
	if job, _ := f.Next(noon, true); job == nil || job.Rank != 1 {
		t.Fatalf("got %+v", job)
	}
}

func TestPace(t *testing.T) {
	p := Pace{Slots: 4}
	p.Refused(noon, 0)
	p.Refused(noon, 0)
	if p.slots() != 1 || p.Pause(noon) != 2*firstPenalty {
		t.Errorf("after two refusals: %+v", p)
	}
	p.Refused(noon, time.Minute)
	for range 20 {
		p.Ended(noon, time.Second)
	}
	if p.slots() != 4 || p.Pause(noon) != time.Minute {
		t.Errorf("after recovering: %+v", p)
	}

	p = Pace{Slots: 4, Adaptive: true}
	for range 50 {
		p.Ended(noon, time.Second)
	}
	p.Started(noon)
	if p.Pause(noon).Round(time.Millisecond) != 500*time.Millisecond {
		t.Errorf("adaptive pause is %v", p.Pause(noon))
	}
}
