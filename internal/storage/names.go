package storage

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// isClutter reports whether a file or folder was left by a program and holds no one's data.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "_$folder$") ||
		strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

// hasClutter reports whether any part of a relative path is clutter.
func hasClutter(relative string) bool {
	return slices.ContainsFunc(strings.Split(relative, "/"), isClutter)
}

// globStart returns the position of the first wildcard, or -1.
func globStart(name string) int { return strings.IndexAny(name, "*?[{") }

// matchesGlob reports whether a name, or a folder above it, matches the pattern or is spelt like it.
func matchesGlob(pattern, name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if name == pattern || doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return false
}

func patternError(name string) error {
	return &Error{Name: name, Problem: "it is not a valid glob", Remedy: "Close each [ and {."}
}

// checkName keeps a name inside the place that it is joined to.
func checkName(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("%q is not a name inside a folder", name)
	}
	return nil
}
