package storage

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/paidonce/paidonce/internal/settings"
)

// RemoveDrafts removes the hidden files that a killed program left half written. folders is a glob
// within the place, and names a regular expression for the names that the files were to get.
// No one else may be writing such files there. An upload to a bucket leaves no draft.
func RemoveDrafts(place settings.Place, folders, names string) {
	if place.IsS3() {
		return
	}
	root := localPlace(place).path
	draft := regexp.MustCompile(`^\.(` + names + `)\d+$`)
	hidden, _ := fs.Glob(os.DirFS(root), path.Join(folders, ".*"))
	for _, name := range hidden {
		if draft.MatchString(path.Base(name)) {
			_ = os.Remove(filepath.Join(root, name)) // a draft that stays does no harm
		}
	}
}
