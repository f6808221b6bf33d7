// Package panics lets a run fail, and the scheduler live, when a goroutine panics.
package panics

import "fmt"

// Catch turns a panic into the function's error. It must be deferred.
func Catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
