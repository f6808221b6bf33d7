package reports

// each converts every item. Its result is never nil.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// head splits off the first items of a list, and counts the rest.
func head[T any](items []T, most int) (first []T, more int) {
	n := min(len(items), most)
	return items[:n], len(items) - n
}

// pointers spares each cell a copy of its row's item.
func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func total[T any](items []T, of func(T) int) (n int) {
	for _, item := range items {
		n += of(item)
	}
	return n
}
