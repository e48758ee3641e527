package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/text/prose"
)

// A progressLine shows how far a crawl has come, and its recent rate.
type progressLine struct {
	*statusLine
	began, shownAt time.Time
	shownDone      int
	rate           float64
}

func newProgressLine(terminal io.Writer) *progressLine {
	now := time.Now()
	return &progressLine{statusLine: newStatusLine(terminal), began: now, shownAt: now}
}

func (l *progressLine) update(p crawl.Progress) {
	const redraw, memory = 100 * time.Millisecond, 5 * time.Second
	since := time.Since(l.shownAt)
	if since < redraw {
		return
	}
	weight := min(since.Seconds()/min(time.Since(l.began), memory).Seconds(), 1)
	l.rate += weight * (float64(p.Done-l.shownDone)/since.Seconds() - l.rate)
	l.shownAt, l.shownDone = time.Now(), p.Done
	rate := prose.Number(int(l.rate))
	if l.rate < 10 {
		rate = fmt.Sprintf("%.1f", l.rate)
	}
	l.show(fmt.Sprintf("%s done, %s queued, %s/s, %s", prose.Number(p.Done), prose.Number(p.Queued), rate, prose.Count(p.Failed, "error")))
}

// showProgress makes a crawl show its progress on a terminal, until clear is called.
func (a *app) showProgress(cfg *crawl.Config) (clear func()) {
	if !isTerminal(a.stderr) || cfg.OnPage != nil && isTerminal(a.stdout) {
		return func() {}
	}
	line, also := newProgressLine(a.stderr), cfg.OnProgress
	cfg.OnProgress = func(p crawl.Progress) {
		line.update(p)
		if also != nil {
			also(p)
		}
	}
	return line.clear
}
