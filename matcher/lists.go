package matcher

import "slices"

// sortBy sorts large records without copying them for each comparison. Nearly all lists are short, or in order already.
func sortBy[T any](list []T, order func(a, b *T) int) {
	const short = 12
	for i := 1; i < len(list); i++ {
		for k := i; k > 0 && order(&list[k-1], &list[k]) > 0; k-- {
			if len(list) > short {
				sortLongBy(list, order)
				return
			}
			list[k-1], list[k] = list[k], list[k-1]
		}
	}
}

func sortLongBy[T any](list []T, order func(a, b *T) int) {
	before := slices.Clone(list)
	sorted := make([]*T, len(list))
	for i := range before {
		sorted[i] = &before[i]
	}
	slices.SortFunc(sorted, order)
	for i, element := range sorted {
		list[i] = *element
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
