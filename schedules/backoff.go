package schedules

import "time"

// longestBackoff is where the doubling of waits ends.
const longestBackoff = time.Hour

// backoff spaces out tries. It uses the monotonic clock, which does not jump.
type backoff struct {
	first    time.Duration
	failures int
	wait     time.Duration
	until    time.Time
}

func (b *backoff) ready() bool { return !time.Now().Before(b.until) }

// failed returns how long to wait before the next try.
func (b *backoff) failed() time.Duration {
	b.failures++
	b.wait = max(b.first, min(2*b.wait, longestBackoff))
	b.until = time.Now().Add(b.wait)
	return b.wait
}

func (b *backoff) reset() { *b = backoff{first: b.first} }
