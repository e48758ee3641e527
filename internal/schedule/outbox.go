package schedule

import (
	"time"

	"github.com/wend/wend/internal/schedule/frontier"
	"github.com/wend/wend/internal/store"
)

// A batch is due when it is this large. At maxBatchBytes, requests wait for the store.
const (
	fullBatch      = 512
	fullBatchBytes = 4 << 20
	maxBatchBytes  = 16 << 20
)

// An outbox gathers what the next commit will store.
type outbox struct {
	batch      store.Batch
	jobs       []*frontier.Job // whose results are in the batch
	bytes      int
	queueIsLow bool // a host will soon have nothing to do, unless the batch is committed
	committing int  // results that have left the batch, and whose links are not yet leased
}

func (o *outbox) isFull() bool { return len(o.batch.Results) >= fullBatch || o.bytes >= fullBatchBytes }

func (o *outbox) add(job *frontier.Job, result *store.Result) {
	if page := &result.Page; page.Redirect != "" && result.Targets[0].Role&store.Moved != 0 {
		o.batch.Moves = append(o.batch.Moves, store.Move{From: page.URL, To: page.Redirect})
	}
	o.batch.Results = append(o.batch.Results, *result)
	o.jobs = append(o.jobs, job)
	const overhead = 200 // of a result or a target
	o.bytes += overhead + len(result.Anchors)
	if result.Records != nil {
		o.bytes += int(min(result.Records.Size(), fullBatchBytes))
	}
	for i := range result.Targets {
		o.bytes += overhead + len(result.Targets[i].Occurrences)
	}
}

// Commit gives the finished work to save, which is called without the lock while
// requests go on into the next batch. It is not called for an empty batch.
func (s *Scheduler) Commit(save func(*store.Batch) error) error {
	s.mu.Lock()
	s.storeHosts(time.Now())
	batch, jobs := s.outbox.batch, s.outbox.jobs
	s.outbox = outbox{committing: s.outbox.committing + len(jobs)}
	s.mu.Unlock()
	if batch.IsEmpty() {
		return nil
	}
	if err := save(&batch); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, job := range jobs {
		job.Host.Forget(job.ID)
		if job.Paid {
			s.budget.spent--
			s.budget.granted--
		}
	}
	return nil
}
