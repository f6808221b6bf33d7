package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/paidonce/paidonce/internal/settings"
)

// location pairs the name that reports show with the path that opens the file.
type location struct{ name, path string }

func localPlace(place settings.Place) location {
	at := location{path.Clean(filepath.ToSlash(place.Path)), filepath.Clean(place.Path)}
	if !filepath.IsAbs(at.path) {
		at.path = filepath.Join(place.Base, at.path)
	}
	return at
}

func (l location) child(name string) location {
	return location{path.Join(l.name, name), filepath.Join(l.path, name)}
}

func stampOf(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
}

func (c *Client) localFile(at location, info fs.FileInfo) File {
	return File{Name: at.name, Size: info.Size(), Stamp: stampOf(info), Modified: info.ModTime(), client: c, path: at.path}
}

// Local returns the file at a path given on the command line.
func Local(path string) (File, error) {
	var none *Client
	return none.findLocal(location{filepath.ToSlash(path), path})
}

func (c *Client) findLocal(at location) (File, error) {
	info, err := os.Stat(at.path)
	if err != nil {
		return File{}, readError(at.name, err)
	}
	if info.IsDir() {
		return File{}, &Error{Name: at.name, Problem: "it is a folder", Remedy: "Name a file in it."}
	}
	return c.localFile(at, info), nil
}

func (f File) openLocal(ctx context.Context) (*Content, error) {
	source, err := os.Open(f.path)
	if err != nil {
		return nil, readError(f.Name, err)
	}
	content := newContent(ctx, f, source)
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() {
		content.opened = stampOf(info)
	}
	return content, nil
}

func (c *Client) listFolder(ctx context.Context, place settings.Place) ([]File, error) {
	at := localPlace(place)
	// A name that exists is no glob, even with brackets in it.
	if _, err := os.Stat(at.path); !errors.Is(err, fs.ErrNotExist) || globStart(at.name) < 0 {
		return c.walk(ctx, at, nil, nil)
	}
	if !doublestar.ValidatePattern(at.name) {
		return nil, patternError(at.name)
	}
	folder, pattern := doublestar.SplitPattern(at.name)
	base := localPlace(settings.Place{Path: folder, Base: place.Base})
	if strings.Contains(pattern, "**") {
		// The library's own descent would either pass over linked folders or go round a loop of them.
		files, err := c.walk(ctx, base, nil, nil)
		return slices.DeleteFunc(files, func(file File) bool { return !matchesGlob(at.name, file.Name) }), err
	}
	if _, err := os.Stat(base.path); err != nil {
		return nil, readError(base.name, err)
	}
	matches, err := doublestar.Glob(os.DirFS(base.path), pattern, doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, readError(at.name, err)
	}
	var files []File
	for _, match := range slices.DeleteFunc(matches, hasClutter) {
		if files, err = c.walk(ctx, base.child(match), nil, files); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// walk appends the files at or under a location. Unlike filepath.WalkDir it follows links, since a
// linked folder that was passed over in silence would hide its payments.
func (c *Client) walk(ctx context.Context, at location, above []fs.FileInfo, files []File) ([]File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	info, err := os.Stat(at.path)
	switch {
	case err != nil:
		return nil, readError(at.name, err)
	case info.Mode().IsRegular():
		return append(files, c.localFile(at, info)), nil
	case !info.IsDir() && above == nil:
		return nil, &Error{Name: at.name, Problem: "it is neither a file nor a folder", Remedy: "Save the data in a file."}
	case !info.IsDir(), slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return files, nil
	}
	entries, err := os.ReadDir(at.path)
	if err != nil {
		return nil, readError(at.name, err)
	}
	for _, entry := range entries {
		if isClutter(entry.Name()) {
			continue
		}
		if files, err = c.walk(ctx, at.child(entry.Name()), append(above, info), files); err != nil {
			return nil, err
		}
	}
	return files, nil
}
