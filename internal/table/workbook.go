package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

// workbookRows reads the visible sheets of a workbook, one at a time.
type workbookRows struct {
	file *excelize.File
	// sheets starts with the one being read.
	sheets   []string
	rows     *excelize.Rows
	row      uint32
	cells    int
	date1904 bool
}

func (t *Reader) openWorkbook(packed []byte, archive *zip.Reader, unpackedLimit uint64) (err error) {
	defer survive(&err)
	if err := checkParts(archive); err != nil {
		return err
	}
	file, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{RawCellValue: true, UnzipSizeLimit: int64(unpackedLimit)})
	if err != nil {
		return notWorkbook(err)
	}
	book := &workbookRows{file: file}
	for _, sheet := range file.GetSheetList() {
		if visible, _ := file.GetSheetVisible(sheet); visible {
			book.sheets = append(book.sheets, sheet)
		}
	}
	if len(book.sheets) == 0 {
		_ = file.Close()
		return notWorkbook(errors.New("no visible sheet"))
	}
	if properties, _ := file.GetWorkbookProps(); properties.Date1904 != nil {
		book.date1904 = *properties.Date1904
	}
	t.book = book
	return nil
}

func notWorkbook(cause error) error {
	return FormatError(0, "Export it again as CSV or XLSX.", "the file cannot be opened as an XLSX workbook (%v)", cause)
}

// survive turns a panic of the library, which some damaged workbooks cause, into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func (w *workbookRows) next() (cells []string, row uint32, err error) {
	defer survive(&err)
	if w.rows == nil {
		if w.rows, err = w.file.Rows(w.sheets[0]); err != nil {
			return nil, 0, err
		}
	}
	if !w.rows.Next() {
		if err := w.rows.Error(); err != nil {
			return nil, 0, err
		}
		return nil, 0, io.EOF
	}
	if w.row++; w.row > excelize.TotalRows {
		return nil, 0, excelize.ErrMaxRows
	}
	cells, err = w.rows.Columns(excelize.Options{RawCellValue: true})
	if w.cells += len(cells); w.cells > MaxWorkbookCells {
		return nil, 0, FormatError(0, exportAsCSV, "the workbook has more than the limit of %d million cells", MaxWorkbookCells/1_000_000)
	}
	return cells, w.row, err
}

// nextSheet reports whether there is another sheet, and moves to it.
func (w *workbookRows) nextSheet() bool {
	if len(w.sheets) == 1 {
		return false
	}
	_ = w.closeSheet() // it was only read
	w.sheets, w.rows, w.row = w.sheets[1:], nil, 0
	return true
}

func (w *workbookRows) closeSheet() error {
	if w.rows == nil {
		return nil
	}
	return w.rows.Close()
}

func (w *workbookRows) close() error { return errors.Join(w.closeSheet(), w.file.Close()) }
