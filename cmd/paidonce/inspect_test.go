package main

import (
	"path/filepath"
	"testing"
)

func TestInspectTotalsAFile(t *testing.T) {
	dir, _ := handTyped(t)
	path := filepath.Join(dir, "stripe/day.csv")
	invoke(t, "inspect", path).expect(t, exitDone, "Stripe itemized activity", "USD charge 5 170.00 5.00 165.00")
	invoke(t, "inspect", "--json", path).expect(t, exitDone, `"rows": 5`, `"gross": "170.00"`, `"net": "165.00"`)
}

func TestInspectNamesWhatItCannotRead(t *testing.T) {
	dir, _ := handTyped(t)
	path := filepath.Join(dir, "stripe/day.csv")
	editFile(t, path, "usd,30,", "usd,thirty,")
	invoke(t, "inspect", path).expect(t, exitFailed, "row 5", "gross", "thirty")
	invoke(t, "inspect", filepath.Join(dir, "absent.csv")).expect(t, exitFailed, "absent.csv")
	invoke(t, "inspect").expect(t, exitUsage, "--help")
}
