package schedules

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

const day = 24 * time.Hour

// world stands in for the database, the pipeline and the webhook. Its time is synctest's, which
// starts at midnight UTC on 1 January 2000. The schedule is 06:00 every day.
type world struct {
	t       *testing.T
	runLock chan struct{}

	mu                    sync.Mutex
	jump                  time.Duration
	databaseDown, deaf    bool
	work                  func(context.Context) error
	history               History
	standing              result.Standing
	outbox                []result.Notice
	tried                 map[string]bool
	tries                 []string
	finished, missed, got []string
	log                   bytes.Buffer
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) { test(&world{t: t, runLock: make(chan struct{}, 1), tried: map[string]bool{}}) })
}

func stamp(t time.Time) string { return t.UTC().Format("02 15:04") }

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) Write(p []byte) (n int, err error) {
	w.with(func() { n, err = w.log.Write(p) })
	return n, err
}

func (w *world) now() (now time.Time) {
	w.with(func() { now = time.Now().Add(w.jump) })
	return now
}

func (w *world) reach(context.Context) (err error) {
	w.with(func() {
		if w.databaseDown {
			err = errors.New("db.internal refused")
		}
	})
	return err
}

func (w *world) run(ctx context.Context, tick time.Time, send Sender) (Outcome, error) {
	_ = w.deliver(ctx, send)
	w.runLock <- struct{}{}
	defer func() { <-w.runLock }()
	var done, again bool
	var work func(context.Context) error
	w.with(func() {
		again, w.tried[stamp(tick)] = w.tried[stamp(tick)], true
		if done, work = !w.history.Last.Before(tick), w.work; w.history.First.IsZero() {
			w.history.First = tick
		}
	})
	if done {
		return Outcome{}, ErrTickDone
	}
	began := stamp(w.now())
	w.with(func() { w.tries = append(w.tries, began) })
	if work != nil {
		if err := work(ctx); err != nil {
			if ctx.Err() == nil && !again {
				w.with(func() { w.outbox = append(w.outbox, result.Notice{Failure: err.Error()}) })
				_ = w.deliver(ctx, send)
			}
			return Outcome{}, err
		}
	}
	ended := w.now()
	w.with(func() {
		w.history.Last, w.standing.LastSuccess = tick, ended
		w.finished, w.outbox = append(w.finished, stamp(tick)), append(w.outbox, result.Notice{Verdict: result.Clean})
	})
	return Outcome{Undelivered: w.deliver(ctx, send)}, nil
}

func (w *world) deliver(ctx context.Context, send Sender) error {
	var pending []result.Notice
	w.with(func() { pending, w.outbox = w.outbox, nil })
	for i, notice := range pending {
		if err := send(ctx, settings.ByWebhook, notice, nil); err != nil {
			w.with(func() { w.outbox = pending[i:] })
			return err
		}
	}
	return nil
}

func (w *world) send(_ context.Context, _ settings.Channel, notice result.Notice, _ func(int64) []byte) (err error) {
	w.with(func() {
		if w.deaf {
			err = errors.New("the webhook answered 503")
			return
		}
		w.got = append(w.got, string(notice.Verdict)+notice.Failure)
	})
	return err
}

func (w *world) job() Job {
	return Job{
		Connect: w.reach, Run: w.run, Deliver: w.deliver,
		RecordMissed: func(_ context.Context, ticks []time.Time) error {
			w.with(func() {
				for _, tick := range ticks {
					if !w.tried[stamp(tick)] {
						w.missed, w.history.Last = append(w.missed, stamp(tick)), tick
					}
				}
			})
			return nil
		},
		History: func(ctx context.Context) (h History, _ error) {
			w.with(func() { h = w.history })
			return h, w.reach(ctx)
		},
		Standing: func(ctx context.Context) (s result.Standing, _ error) {
			w.with(func() { s = w.standing })
			return s, w.reach(ctx)
		},
	}
}

// start runs a copy until the test ends or stop is called.
func (w *world) start(schedule string) (s *Scheduler, stop func()) {
	s = New(parse(w.t, schedule).Schedule, w.job(), []settings.Channel{settings.ByWebhook}, w.send, slog.New(slog.NewJSONHandler(w, nil)))
	s.now = w.now
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	w.t.Cleanup(stop)
	return s, stop
}

func (w *world) pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func (w *world) want(what string, got *[]string, want ...string) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(*got, want) {
		w.t.Errorf("%s: got %q, want %q", what, *got, want)
	}
}

func (w *world) wantLogged(text string, times int) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := strings.Count(w.log.String(), text); got != times {
		w.t.Errorf("%q was logged %d times, want %d", text, got, times)
	}
}

func (w *world) wantPage(s *Scheduler, path string, status int, parts ...string) string {
	w.t.Helper()
	answer := httptest.NewRecorder()
	s.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	page := answer.Body.String()
	if answer.Code != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(page, part) }) {
		w.t.Errorf("%s: got %d %s, want %d with %q", path, answer.Code, page, status, parts)
	}
	return page
}

func fails(context.Context) error { return errors.New("no books") }

func hangs(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestCopiesRunEachTickOnceAndOnTime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.work = func(context.Context) error { <-time.After(time.Minute); return nil }
		w.start("")
		w.pass(7 * time.Second)
		w.start("")
		w.pass(3 * day)
		w.want("tries", &w.tries, "01 06:00", "02 06:00", "03 06:00")
		w.want("notices", &w.got, "clean", "clean", "clean")
		w.wantLogged("run done by another copy", 3)
	})
}

func TestDowntimeIsCaughtUpInOneRun(t *testing.T) {
	inWorld(t, func(w *world) {
		_, stop := w.start("")
		w.pass(day)
		stop()
		w.pass(2*day + 9*time.Hour)
		w.start("")
		w.pass(time.Hour)
		w.want("tries", &w.tries, "01 06:00", "04 09:00")
		w.want("finished", &w.finished, "01 06:00", "04 06:00")
		w.want("missed", &w.missed, "02 06:00", "03 06:00")
	})
}

func TestTheFirstTickMayHavePassedSinceARunByHand(t *testing.T) {
	for ago, want := range map[time.Duration][]string{time.Hour: nil, 90 * day: {"31 06:00"}} {
		inWorld(t, func(w *world) {
			w.standing.LastSuccess = time.Now().Add(-ago)
			w.start("")
			w.pass(time.Hour)
			w.want("finished", &w.finished, want...)
			w.want("missed", &w.missed)
		})
	}
}

func TestAnEarlierFailureDoesNotHideANewCause(t *testing.T) {
	inWorld(t, func(w *world) {
		w.pass(7 * time.Hour)
		w.history.First, w.tried["01 06:00"] = time.Now().Add(-time.Hour), true
		w.outbox, w.work = []result.Notice{{Failure: "cut off"}}, fails
		w.start("")
		w.pass(5 * time.Hour)
		w.want("notices", &w.got, "cut off", "no books")
	})
}

func TestAStopLeavesEvenTheFirstTickOwed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.work = hangs
		_, stop := w.start("")
		w.pass(7 * time.Hour)
		stop()
		w.want("notices", &w.got)
		w.work = nil
		w.start("")
		w.pass(time.Second)
		w.want("finished", &w.finished, "01 06:00")
	})
}

func TestATickDuringALongRunFollowsAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.work = func(context.Context) error { <-time.After(70 * time.Minute); return nil }
		w.start("schedule: {cron: '0 6,7 * * *'}")
		w.pass(day)
		w.want("tries", &w.tries, "01 06:00", "01 07:10")
	})
}

func TestAMachineThatSleptCatchesUp(t *testing.T) {
	inWorld(t, func(w *world) {
		w.start("")
		w.pass(time.Hour)
		w.with(func() { w.jump = day + 8*time.Hour })
		w.pass(longestSleep)
		w.want("tries", &w.tries, "02 09:00")
		w.want("missed", &w.missed, "01 06:00")
		w.wantLogged("the clock jumped", 1)
	})
}

func TestAClockSetBackRepeatsNothingAndIsReported(t *testing.T) {
	inWorld(t, func(w *world) {
		s, _ := w.start("")
		w.pass(7 * time.Hour)
		w.with(func() { w.jump = -3 * time.Hour })
		w.pass(time.Minute)
		w.wantPage(s, "/healthz", 503, "Check the clock")
		w.pass(5 * time.Hour)
		w.want("tries", &w.tries, "01 06:00")
		w.wantLogged(`"failure":true`, 1)
		w.wantPage(s, "/healthz", 200)
	})
}

func TestRetriesBackOffAndTellOfTheFailureOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.work = fails
		w.start("")
		w.pass(9 * time.Hour)
		w.with(func() { w.work = nil })
		w.pass(9 * time.Hour)
		w.want("tries", &w.tries, "01 06:00", "01 06:01", "01 06:03", "01 06:07", "01 06:15", "01 06:31", "01 07:03", "01 08:03", "01 09:03")
		w.want("notices", &w.got, "no books", "clean")
	})
}

func TestALastingFailureIsToldEachNight(t *testing.T) {
	inWorld(t, func(w *world) {
		w.work = fails
		w.start("")
		w.pass(2 * day)
		w.want("notices", &w.got, "no books", "no books")
		w.with(func() { w.work = nil })
		w.pass(2 * time.Hour)
		w.want("finished", &w.finished, "02 06:00")
	})
}

func TestAPanicOrAHangCostsOneTry(t *testing.T) {
	for told, work := range map[string]func(context.Context) error{
		"panic: bad index": func(context.Context) error { panic("bad index") },
		"it took longer than schedule.timeout (10s): context deadline exceeded": hangs,
	} {
		inWorld(t, func(w *world) {
			w.work = work
			w.start("schedule: {timeout: 10s}")
			w.pass(6*time.Hour + 20*time.Second)
			w.with(func() { w.work = nil })
			w.pass(day + time.Hour)
			w.want("finished", &w.finished, "01 06:00", "02 06:00")
			w.want("notices", &w.got, told, "clean", "clean")
		})
	}
}

func TestADatabaseThatIsDownIsToldOfOnceARunWaits(t *testing.T) {
	const told = "the database is unreachable: db.internal refused"
	inWorld(t, func(w *world) {
		s, _ := w.start("")
		w.pass(time.Hour)
		w.with(func() { w.databaseDown = true })
		w.pass(4 * time.Hour)
		w.want("notices before the tick", &w.got)
		pages := w.wantPage(s, "/healthz", 503, "unreachable") + w.wantPage(s, "/metrics", 200, "paidonce_database_up 0", "paidonce_healthy 0")
		if strings.Contains(pages, "db.internal") || strings.Contains(pages, "open_cases") {
			t.Errorf("the pages say too much: %s", pages)
		}
		w.pass(4 * time.Hour)
		w.with(func() { w.databaseDown = false })
		w.pass(longestSleep)
		w.want("notices", &w.got, told, "clean")
	})
	inWorld(t, func(w *world) {
		w.databaseDown = true
		w.start("")
		w.pass(time.Second)
		w.want("notices while it may be starting", &w.got)
		w.pass(time.Hour)
		w.want("notices", &w.got, told)
	})
}

func TestUndeliveredNoticesAreRetriedWithoutAnotherRun(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deaf = true
		w.start("")
		w.pass(6*time.Hour + 10*time.Minute)
		w.wantLogged("delivery failed", 4)
		w.with(func() { w.deaf = false })
		w.pass(5 * time.Minute)
		w.want("notices", &w.got, "clean")
		w.want("tries", &w.tries, "01 06:00")
	})
}

func TestHealthFailsOnceATickIsOverdue(t *testing.T) {
	for cron, first := range map[string]int{"0 6 * * *": 6, "@hourly": 1} {
		inWorld(t, func(w *world) {
			w.work = fails
			s, _ := w.start(fmt.Sprintf("schedule: {cron: %q}", cron))
			w.pass(time.Duration(first+2)*time.Hour - time.Minute)
			w.wantPage(s, "/healthz", 200, "ok")
			w.pass(2 * time.Minute)
			w.wantPage(s, "/healthz", 503, fmt.Sprintf("the run for 2000-01-01T%02d:00:00Z is overdue", first))
			w.with(func() { w.work = nil })
			w.pass(time.Hour)
			w.wantPage(s, "/healthz", 200, "ok")
		})
	}
}

func TestMetrics(t *testing.T) {
	inWorld(t, func(w *world) {
		w.standing = result.Standing{
			Verdict: result.Incomplete, OpenCases: map[result.Severity]int{result.Critical: 3}, Undelivered: 2,
			Accounts: []result.Account{{Name: `eu "main"`, Reach: record.TimeOf(time.Unix(5000, 0))}, {Name: "new"}},
		}
		s, _ := w.start("")
		w.wantPage(s, "/metrics", 200, "paidonce_last_success_timestamp_seconds 0\n")
		w.pass(7 * time.Hour)
		w.wantPage(s, "/metrics", 200, "paidonce_healthy 1", "paidonce_last_success_timestamp_seconds 9.467064e+08",
			"paidonce_next_run_timestamp_seconds 9.467928e+08", "paidonce_undelivered_notifications 2",
			`paidonce_open_cases{severity="critical"} 3`, `paidonce_open_cases{severity="low"} 0`,
			`paidonce_verdict{verdict="incomplete"} 1`, `paidonce_verdict{verdict="clean"} 0`,
			`paidonce_files_reach_timestamp_seconds{account="eu \"main\""} 5000`, `paidonce_files_reach_timestamp_seconds{account="new"} 0`)
	})
}
