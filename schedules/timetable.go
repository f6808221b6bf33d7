package schedules

import (
	"time"

	"github.com/paidonce/paidonce/internal/settings"
	"github.com/robfig/cron/v3"
)

// Next returns the first tick after a time, in the schedule's zone.
//
// Given a zone, the library skips a time that the clocks jump over and fires twice at one that they
// repeat. So it is asked only for readings of the clock, as if in UTC, and they are placed in time here.
func Next(s settings.Schedule, after time.Time) time.Time {
	calendar, ok := s.Spec.(*cron.SpecSchedule)
	if !ok {
		// Counting from a fixed origin, not from the start, lets copies and restarts agree on the ticks.
		every := s.Spec.(cron.ConstantDelaySchedule).Delay
		return after.Truncate(every).Add(every).In(s.Zone)
	}
	const allHours = 1<<24 - 1
	hourly := calendar.Hour&allHours == allHours
	var next time.Time
	before, later := offsetsAround(after, s.Zone)
	for reading := after.UTC().Add(min(before, later)); ; {
		reading = calendar.Next(reading)
		before, later = offsetsAround(reading, s.Zone)
		if reading.IsZero() || !next.IsZero() && !reading.Add(-max(before, later)).Before(next) {
			return next.In(s.Zone)
		}
		for _, tick := range instants(reading, s.Zone, hourly) {
			if tick.After(after) && (next.IsZero() || tick.Before(next)) {
				next = tick
			}
		}
	}
}

// instants returns when to fire for a reading of the clock. One that is jumped over fires when it
// would have come without the jump. One that is repeated fires the first time, or both times if hourly.
func instants(reading time.Time, zone *time.Location, hourly bool) []time.Time {
	before, after := offsetsAround(reading, zone)
	byOld, byNew := reading.Add(-before), reading.Add(-after)
	oldHolds, newHolds := offset(byOld, zone) == before, offset(byNew, zone) == after
	switch {
	case oldHolds && newHolds && hourly:
		return []time.Time{byOld, byNew}
	case newHolds && !oldHolds:
		return []time.Time{byNew}
	}
	return []time.Time{byOld}
}

// offsetsAround returns the zone's offsets a day either side of t, which differ if the clocks change near it.
func offsetsAround(t time.Time, zone *time.Location) (before, after time.Duration) {
	return offset(t.Add(-24*time.Hour), zone), offset(t.Add(24*time.Hour), zone)
}

func offset(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
