package frontier

import "time"

const (
	firstPenalty = 200 * time.Millisecond
	maxPenalty   = 2 * time.Second
	maxSpacing   = 5 * time.Second
)

// Pace is how hard one host may be worked.
type Pace struct {
	Slots int           // requests at a time
	Delay time.Duration // from each request's start, and from its end, to the next start
	// Adaptive spaces requests by half the host's response time, so that about
	// two are open at once, and fewer start as the host slows down.
	Adaptive bool

	notBefore    time.Time
	responseTime time.Duration // a moving average
	penalty      time.Duration // for saying that it is busy
}

// Started records that a request goes out now.
func (p *Pace) Started(now time.Time) {
	p.Rest(now, max(p.Delay, p.penalty, min(p.responseTime/2, maxSpacing)))
}

// Ended records that a request ended now, after the host took so long to answer.
func (p *Pace) Ended(now time.Time, took time.Duration) {
	if p.Adaptive {
		p.responseTime += (took - p.responseTime) / 4
	}
	p.penalty = p.penalty * 3 / 4
	if p.penalty < firstPenalty/10 {
		p.penalty = 0
	}
	p.Rest(now, max(p.Delay, p.penalty))
}

// Refused records that the host said it is busy, and asked for a pause, or for
// none. It then gets one request at a time, further apart with each refusal,
// until enough have ended well.
func (p *Pace) Refused(now time.Time, pause time.Duration) {
	p.penalty = min(max(2*p.penalty, firstPenalty), maxPenalty)
	p.Rest(now, max(p.Delay, p.penalty, pause))
}

// Rest keeps requests from starting for at least so long.
func (p *Pace) Rest(now time.Time, d time.Duration) {
	if until := now.Add(d); d > 0 && until.After(p.notBefore) {
		p.notBefore = until
	}
}

// Pause is how much of its rest the host has left.
func (p *Pace) Pause(now time.Time) time.Duration { return max(p.notBefore.Sub(now), 0) }

func (p *Pace) slots() int {
	if p.penalty > 0 {
		return 1
	}
	return p.Slots
}
