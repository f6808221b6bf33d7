package reports

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode"
)

func writeCSV(w io.Writer, header []string, rows int, appendRow func(i int, row []string) []string) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	// Without a byte order mark, Excel reads the file in the local code page.
	fmt.Fprint(buffer, "\ufeff")
	out := csv.NewWriter(buffer)
	out.UseCRLF = true
	row, err := header, out.Write(header)
	for i := 0; i < rows && err == nil; i++ {
		row = appendRow(i, row[:0])
		err = out.Write(row)
	}
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// inert keeps a spreadsheet from taking text for a formula, by an apostrophe before its first sign.
// Where Excel splits rows at semicolons, what follows one of those starts a cell too.
func inert(text string) string {
	if text = Printable(text); !strings.Contains(text, ";") {
		return withApostrophe(text)
	}
	parts := strings.Split(text, ";")
	for i := range parts {
		parts[i] = withApostrophe(parts[i])
	}
	return strings.Join(parts, ";")
}

func withApostrophe(text string) string {
	for _, c := range text {
		if strings.ContainsRune("=+-@＝＋－＠", c) {
			return "'" + text
		}
		if !unicode.IsSpace(c) && c != '"' {
			break
		}
	}
	return text
}

func inertList(items []string) string { return inert(strings.Join(items, " | ")) }
