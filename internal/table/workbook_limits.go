package table

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
)

// checkParts reads the workbook's XML through once, because the library takes malformed XML for the
// end of a sheet, and holds in memory whatever it is given.
func checkParts(archive *zip.Reader) error {
	var held uint64
	for _, part := range archive.File {
		name := strings.ToLower(part.Name)
		// Only these are streamed. The library unpacks the rest whole, and builds some of it into trees.
		if !strings.HasPrefix(name, "xl/worksheets/sheet") && name != "xl/sharedstrings.xml" {
			held += part.UncompressedSize64
		}
	}
	if held > MaxWorkbookExtras {
		return FormatError(0, exportAsCSV, "the workbook's styles, pictures and other extras pass the limit of %d MiB", MaxWorkbookExtras>>20)
	}
	for _, part := range archive.File {
		if kind := strings.ToLower(path.Ext(part.Name)); kind == ".xml" || kind == ".rels" {
			if err := checkXML(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// xmlBytes stops one row, or one token outside the rows, from growing without bound.
type xmlBytes struct {
	from io.Reader
	run  int
}

func (x *xmlBytes) Read(p []byte) (int, error) {
	if x.run > MaxWorkbookRowBytes {
		return 0, FormatError(0, exportAsCSV, "a row or text of the workbook is longer than the limit of %d MiB", MaxWorkbookRowBytes>>20)
	}
	n, err := x.from.Read(p)
	x.run += n
	return n, err
}

func checkXML(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	in := &xmlBytes{from: content}
	decoder := xml.NewDecoder(bufio.NewReader(in))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // only the tags matter
	// rowDepth is that of the row or shared text being read, or 0.
	for depth, rowDepth := 0, 0; depth <= MaxXMLDepth; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; rowDepth == 0 && (token.Name.Local == "row" || token.Name.Local == "si") {
				rowDepth = depth
			}
		case xml.EndElement:
			if depth--; depth < rowDepth {
				rowDepth = 0
			}
		}
		if rowDepth == 0 {
			in.run = 0
		}
	}
	return FormatError(0, exportAsCSV, "the workbook's XML is nested deeper than the limit of %d", MaxXMLDepth)
}
