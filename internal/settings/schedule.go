package settings

// Schedule says when the nightly job runs.
type Schedule struct{}

// Notify says who hears of each run.
type Notify struct{}

// Channel is a way of sending notifications.
type Channel string

// Channels lists the channels that are set up.
func (n *Notify) Channels() []Channel { return nil }

type scheduleYAML struct{}

type notifyYAML struct{}

func (r *reader) schedule(*scheduleYAML) Schedule { return Schedule{} }

func (r *reader) notify(*notifyYAML) Notify { return Notify{} }
