// Package frontier decides which URL is fetched next: order, a queue per host,
// and politeness. It does no I/O, reads no clock and takes no lock.
//
// A host is ready, sleeping until its pause ends, or neither: its queue is
// empty, it has all the requests that it may have, or it is held back.
package frontier

import (
	"cmp"
	"container/heap"
	"slices"
	"time"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit"
)

// A Job is a queued URL, with its place in the schedule.
type Job struct {
	visit.Job
	Host  *Host
	Begun bool // it has been handed out before
	Paid  bool // it has taken its share of the page budget
}

// A Host is a queue of jobs, and the pace at which they may start.
type Host struct {
	Name string
	Pace

	queue    []*Job // by rank
	held     map[store.ID]struct{}
	busy     int
	heldBack bool
	removed  bool
	heap     *hostHeap // the one that it is in, or nil
	index    int
}

// Queued is how many jobs wait.
func (h *Host) Queued() int { return len(h.queue) }

// Busy is how many jobs have been handed out and not finished.
func (h *Host) Busy() int { return h.busy }

// Held is how many entries have been added and not forgotten.
func (h *Host) Held() int { return len(h.held) }

// Removed reports whether the host has left the frontier.
func (h *Host) Removed() bool { return h.removed }

// Forget lets an entry be added again. Call it once the result is committed.
func (h *Host) Forget(id store.ID) { delete(h.held, id) }

// A Frontier holds the hosts of one worker.
type Frontier struct {
	strict          bool
	hosts           map[string]*Host
	ready, sleeping hostHeap
	queued          int
}

// New returns an empty frontier. A strict one hands out jobs in rank order even
// when that means waiting for a host; otherwise a host's pause delays only itself.
func New(strict bool) *Frontier {
	f := &Frontier{strict: strict, hosts: map[string]*Host{}}
	// The least busy host goes first, so that a slow one cannot gather every slot.
	f.ready.less = func(a, b *Host) bool {
		return a.busy < b.busy || a.busy == b.busy && a.queue[0].Rank < b.queue[0].Rank
	}
	f.sleeping.less = func(a, b *Host) bool { return a.notBefore.Before(b.notBefore) }
	return f
}

// Queued is how many jobs wait, on all hosts.
func (f *Frontier) Queued() int { return f.queued }

// Size is the number of hosts.
func (f *Frontier) Size() int { return len(f.hosts) }

// AddHost adds a host with an empty queue.
func (f *Frontier) AddHost(name string, pace Pace) *Host {
	h := &Host{Name: name, Pace: pace, held: map[store.ID]struct{}{}}
	f.hosts[name] = h
	return h
}

// Remove takes a host out, and returns the jobs that were waiting.
func (f *Frontier) Remove(h *Host) []*Job {
	dropped := h.queue
	f.queued -= len(dropped)
	h.queue, h.removed = nil, true
	delete(f.hosts, h.Name)
	f.place(h)
	return dropped
}

// Add queues the entries that the host does not hold yet. It then forgets
// jobs from the back that have not begun, until at most limit wait.
func (f *Frontier) Add(h *Host, entries []store.Entry, limit int) {
	f.queued -= len(h.queue)
	for _, e := range entries {
		if _, ok := h.held[e.ID]; !ok {
			h.held[e.ID] = struct{}{}
			h.queue = append(h.queue, &Job{Job: visit.Job{Entry: e}, Host: h})
		}
	}
	slices.SortStableFunc(h.queue, func(a, b *Job) int { return cmp.Compare(a.Rank, b.Rank) })
	for last := len(h.queue) - 1; last >= limit && !h.queue[last].Begun; last-- {
		h.Forget(h.queue[last].ID)
		h.queue = h.queue[:last]
	}
	f.queued += len(h.queue)
	f.place(h)
}

// Next hands out the next job that may start now. Without funds it hands out
// only jobs that are paid for or free. If there is none, it says when to ask
// again, or gives the zero time if waiting will not help.
func (f *Frontier) Next(now time.Time, funds bool) (*Job, time.Time) {
	for len(f.sleeping.hosts) > 0 && !f.sleeping.hosts[0].notBefore.After(now) {
		heap.Push(&f.ready, heap.Pop(&f.sleeping))
	}
	var unfunded []*Host
	defer func() {
		for _, h := range unfunded {
			f.place(h)
		}
	}()
	for len(f.ready.hosts) > 0 {
		h := f.ready.hosts[0]
		job := h.queue[0]
		switch {
		case !funds && !job.Paid && !job.Fetched:
			unfunded = append(unfunded, heap.Pop(&f.ready).(*Host))
		case h.notBefore.After(now) && f.strict:
			return nil, h.notBefore
		case h.notBefore.After(now):
			heap.Push(&f.sleeping, heap.Pop(&f.ready))
		default:
			h.queue[0], h.queue = nil, h.queue[1:]
			f.queued--
			h.busy++
			f.place(h)
			return job, time.Time{}
		}
	}
	if len(f.sleeping.hosts) > 0 {
		return nil, f.sleeping.hosts[0].notBefore
	}
	return nil, time.Time{}
}

// Finish frees the slot of a job that Next handed out. Changes to its host's
// Pace take effect with it.
func (f *Frontier) Finish(job *Job) { f.GiveBack(job.Host) }

// Borrow takes one of a host's slots for a request that is no job's, if one is free.
func (f *Frontier) Borrow(h *Host) bool {
	if h.busy >= h.slots() {
		return false
	}
	h.busy++
	f.place(h)
	return true
}

// GiveBack frees a slot that was borrowed.
func (f *Frontier) GiveBack(h *Host) {
	h.busy--
	f.place(h)
}

// PutBack queues a finished job again, at the front. Its host must not have
// been removed.
func (f *Frontier) PutBack(job *Job) {
	job.Host.queue = slices.Insert(job.Host.queue, 0, job)
	f.queued++
	f.place(job.Host)
}

// HoldBack stops a host's jobs from starting, or lets them start again.
func (f *Frontier) HoldBack(h *Host, hold bool) {
	h.heldBack = hold
	f.place(h)
}

// place files a host by its present state. Next moves it on if it must sleep.
func (f *Frontier) place(h *Host) {
	if h.heap != nil {
		heap.Remove(h.heap, h.index)
	}
	if len(h.queue) > 0 && h.busy < h.slots() && !h.heldBack {
		heap.Push(&f.ready, h)
	}
}

type hostHeap struct {
	hosts []*Host
	less  func(a, b *Host) bool
}

func (q *hostHeap) Len() int           { return len(q.hosts) }
func (q *hostHeap) Less(i, j int) bool { return q.less(q.hosts[i], q.hosts[j]) }

func (q *hostHeap) Swap(i, j int) {
	q.hosts[i], q.hosts[j] = q.hosts[j], q.hosts[i]
	q.hosts[i].index, q.hosts[j].index = i, j
}

func (q *hostHeap) Push(x any) {
	h := x.(*Host)
	h.heap, h.index = q, len(q.hosts)
	q.hosts = append(q.hosts, h)
}

func (q *hostHeap) Pop() any {
	last := len(q.hosts) - 1
	h := q.hosts[last]
	h.heap, q.hosts = nil, q.hosts[:last]
	return h
}
