package schedule

import (
	"context"
	"time"

	"github.com/wend/wend/internal/schedule/frontier"
)

// A lease is the time for which the worker may make requests.
type lease struct {
	work     context.Context // ends when no more requests are to be made
	stopWork context.CancelFunc
	ctx      context.Context // ends with work, or when the lease runs out
	end      context.CancelFunc
	until    time.Time
	expiry   *time.Timer
}

// renew lets requests go on until a time, or for ever if that is zero. Those in
// flight are cut off then.
func (l *lease) renew(until time.Time) {
	expired := l.expiry != nil && !l.expiry.Stop()
	if expired || l.ctx == nil {
		l.ctx, l.end = context.WithCancel(l.work)
	}
	l.until, l.expiry = until, nil
	if !until.IsZero() {
		l.expiry = time.AfterFunc(time.Until(until), l.end)
	}
}

func (l *lease) isValid(now time.Time) bool {
	return l.ctx.Err() == nil && (l.until.IsZero() || !now.After(l.until))
}

// A pageBudget is the worker's share of MaxPages, for results that are not yet committed.
type pageBudget struct {
	limited        bool
	spent, granted int
}

func (b *pageBudget) isSpent() bool { return b.limited && b.spent >= b.granted }

func (b *pageBudget) charge(job *frontier.Job) {
	if !job.Paid && !job.Fetched {
		job.Paid = true
		b.spent++
	}
}

func (b *pageBudget) refund(job *frontier.Job) {
	if job.Paid {
		job.Paid = false
		b.spent--
	}
}
