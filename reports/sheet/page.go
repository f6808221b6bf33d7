package sheet

import (
	"github.com/xuri/excelize/v2"
)

// Page is a sheet that is laid out by hand and printed on one page.
type Page struct {
	Name string
	Tab  Colour
	// Draw fills the page. It is called once all lists have their places.
	Draw func(*Canvas)
}

// Canvas takes a page's cells in any order. Rows count from 1, and columns from 0.
type Canvas struct {
	// Widths are those of the columns, in characters.
	Widths []float64

	page    *Page
	rows    [][]Cell
	heights map[int]float64
	charts  []BarChart
}

// Put sets cells side by side.
func (c *Canvas) Put(row, column int, cells ...Cell) {
	for len(c.rows) < row {
		c.rows = append(c.rows, make([]Cell, len(c.Widths)))
	}
	for _, cell := range cells {
		c.rows[row-1][column] = cell
		column += 1 + int(cell.span)
	}
}

// Height sets the least height of a row, in points.
func (c *Canvas) Height(row int, points float64) {
	c.Put(row, 0)
	c.heights[row] = points
}

// BarChart has one bar for each of its labels, made of one piece for each series.
type BarChart struct {
	Title string
	// Row, Column, Rows and Columns are the cells that it covers.
	Row, Column, Rows, Columns int
	Labels                     []string
	Series                     []Series
}

// Series is one count for each label of a chart.
type Series struct {
	Name   string
	Colour Colour
	Counts []int
}

// Chart draws a chart over its own figures, which a program that draws no charts shows instead.
// It needs more rows than it has labels.
func (c *Canvas) Chart(chart BarChart) {
	c.Put(chart.Row+chart.Rows-1, 0)
	for i, label := range chart.Labels {
		c.Put(chart.Row+1+i, chart.Column, Text(label).With(NoteLook))
	}
	for s, series := range chart.Series {
		c.Put(chart.Row, chart.seriesColumn(s), Text(series.Name).With(NoteLook))
		for i, n := range series.Counts {
			c.Put(chart.Row+1+i, chart.seriesColumn(s), Count(n).With(NoteLook))
		}
	}
	c.charts = append(c.charts, chart)
}

func (b BarChart) seriesColumn(series int) int { return b.Column + 3 + series }

func (b BarChart) forExcelize(sheet string, widths []float64) *excelize.Chart {
	const pixelsACharacter, pixelsAPoint = 7, 96.0 / 72
	font, gap, no := excelize.Font{Family: "Calibri", Size: 9, Color: Ink.hex()}, uint(45), false
	chart := &excelize.Chart{
		Type: excelize.Bar, VaryColors: &no, GapWidth: &gap,
		Dimension: excelize.ChartDimension{
			Width: uint(sum(widths[b.Column:b.Column+b.Columns]) * pixelsACharacter), Height: uint(float64(b.Rows) * rowHeight * pixelsAPoint),
		},
		Format:   excelize.GraphicOptions{AltText: b.Title},
		Legend:   excelize.ChartLegend{Position: "none"},
		XAxis:    excelize.ChartAxis{ReverseOrder: true, Font: font},
		YAxis:    excelize.ChartAxis{None: true, Minimum: new(float64)},
		PlotArea: excelize.ChartPlotArea{ShowVal: true},
		Fill:     White.fill(), Border: excelize.LineOptions{Type: excelize.LineNone},
	}
	for s, series := range b.Series {
		column, last := b.seriesColumn(s), b.Row+len(b.Labels)
		chart.Series = append(chart.Series, excelize.ChartSeries{
			Name: area(sheet, column, b.Row, column, b.Row), Fill: series.Colour.fill(),
			Categories: area(sheet, b.Column, b.Row+1, b.Column, last), Values: area(sheet, column, b.Row+1, column, last),
			DataLabel: excelize.ChartDataLabel{Font: font},
		})
	}
	return chart
}

func (p *Page) layOut(int) []part {
	return []part{&Canvas{page: p, heights: map[int]float64{}}}
}

func (c *Canvas) name() string { return c.page.Name }

func (c *Canvas) layout() layout {
	c.page.Draw(c)
	return layout{widths: c.Widths, rows: len(c.rows), tab: c.page.Tab, onePage: true, charts: c.charts}
}

func (c *Canvas) write(w *rowWriter) {
	for i, cells := range c.rows {
		var starts []Cell
		for column := 0; column < len(cells); column += 1 + int(cells[column].span) {
			starts = append(starts, cells[column])
		}
		w.row(i+1, c.heights[i+1], starts...)
	}
}
