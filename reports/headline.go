package reports

import "github.com/paidonce/paidonce/internal/result"

// Headline gives the verdict's line: how many findings are open, and what was not judged.
func Headline(r *result.Result) string { return verdictLine(r) }
