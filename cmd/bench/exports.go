package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed exports.sql
var exportsScript string

// checkOtherExports measures the same books in forms that the simulator does not write.
func (b *bench) checkOtherExports(context.Context) error {
	command := b.duckDBCommand(exportsScript)
	rewrite := exec.Command(command[0], command[1:]...)
	rewrite.Dir = b.folder
	if err := errors.Join(os.MkdirAll(filepath.Join(b.folder, "uuid"), 0o755), os.MkdirAll(filepath.Join(b.folder, "german"), 0o755)); err != nil {
		return err
	}
	if output, err := rewrite.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	german, germanErr := b.with(b.paidonce("check"), "german", "", "files: books/", "files: german/\n  timezone: Europe/Berlin")
	uuid, uuidErr := b.with(b.paidonce("check"), "uuid", "", "files: books/", "files: uuid/")
	if err := errors.Join(germanErr, uuidErr); err != nil {
		return err
	}
	duckDB := b.duckDBChecks()
	duckDB.command = b.duckDBCommand(strings.ReplaceAll(duckDBScript, "'books/", "'uuid/"))
	german.name, uuid.name, duckDB.name = german.name+", German spreadsheets", uuid.name+", random keys", duckDB.name+", random keys"
	return b.race(german, uuid, duckDB)
}
