package sheet

import (
	"cmp"

	"github.com/xuri/excelize/v2"
)

// Heights in points.
const (
	rowHeight  = 18
	lineHeight = 13
)

// rowWriter streams the rows of one sheet. It keeps its first error, and then writes no more.
type rowWriter struct {
	file   *excelize.File
	stream *excelize.StreamWriter
	styles map[style]int
	widths []float64
	cells  []excelize.Cell
	values []any
	err    error
}

// row writes cells side by side, in a row that is high enough for their text.
func (w *rowWriter) row(number int, leastHeight float64, cells ...Cell) {
	if w.err != nil {
		return
	}
	lines := 1
	w.cells, w.values = w.cells[:0], w.values[:0]
	for i := range cells {
		c, column := &cells[i], len(w.cells)
		id := w.styleID(c.style)
		w.cells = append(w.cells, excelize.Cell{StyleID: id, Formula: c.formula, Value: c.value()})
		for range c.span {
			w.cells = append(w.cells, excelize.Cell{StyleID: id})
		}
		if c.span > 0 {
			w.err = cmp.Or(w.err, w.stream.MergeCell(address(column, number), address(len(w.cells)-1, number)))
		}
		lines = max(lines, c.lines(sum(w.widths[column:len(w.cells)])))
	}
	for i := range w.cells {
		w.values = append(w.values, &w.cells[i])
	}
	height := cmp.Or(leastHeight, rowHeight)
	if lines > 1 {
		height = max(height, float64(min(rowHeight+lineHeight*(lines-1), excelize.MaxRowHeight)))
	}
	w.err = cmp.Or(w.err, w.stream.SetRow(address(0, number), w.values, excelize.RowOpts{Height: height}))
}

func (w *rowWriter) styleID(s style) int {
	id, known := w.styles[s]
	if !known {
		var err error
		id, err = w.file.NewStyle(s.forExcelize())
		w.styles[s], w.err = id, cmp.Or(w.err, err)
	}
	return id
}

func sum(widths []float64) (total float64) {
	for _, width := range widths {
		total += width
	}
	return total
}
