package matcher

import "slices"

// sortBy sorts records without copying them if they are in order already, as nearly all are.
func sortBy[T any](list []T, order func(a, b *T) int) {
	for i := 1; i < len(list); i++ {
		if order(&list[i-1], &list[i]) > 0 {
			slices.SortFunc(list, func(a, b T) int { return order(&a, &b) })
			return
		}
	}
}

// firstRun returns the length of the stretch at the start of a list in which every element goes with the one before it.
func firstRun[T any](list []T, together func(a, b *T) bool) int {
	n := 1
	for n < len(list) && together(&list[n-1], &list[n]) {
		n++
	}
	return n
}

// runs yields each such stretch in turn.
func runs[T any](list []T, together func(a, b *T) bool) func(func([]T) bool) {
	return func(yield func([]T) bool) {
		for rest := list; len(rest) > 0; {
			n := firstRun(rest, together)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// put is m[key] = value for a map that may not exist yet.
func put[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}
