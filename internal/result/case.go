package result

// Case is what the stored history adds to a finding.
type Case struct{}

// Fresh reports whether the case is new or reopened in this run.
func (c *Case) Fresh() bool { return false }
