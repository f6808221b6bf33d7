// Package storage lists, reads and writes files in folders and in S3 buckets.
package storage

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/paidonce/paidonce/internal/settings"
)

// Client reaches folders and buckets. It is safe for concurrent use.
type Client struct {
	// OnRead, if set, is told of the bytes read from each Content, possibly by several goroutines at once.
	// Set it before the first read. A file read to its end reports its Size in all, however often it was retried.
	OnRead func(n int)

	settings settings.S3
	mutex    sync.Mutex
	api      *s3.Client
}

// New returns a client. It looks for AWS credentials only when an s3:// place is first used.
func New(s3 settings.S3) *Client {
	if s3.Timeout <= 0 {
		s3.Timeout = defaultTimeout
	}
	return &Client{settings: s3}
}

// File is a file or an S3 object, as it was when listed.
type File struct {
	// Name is the path as the settings give it, such as stripe/a.csv, or the s3:// address.
	Name string
	Size int64
	// Stamp changes when the content may have changed.
	Stamp    string
	Modified time.Time
	// Keep, if set, is given the whole content once more when a reader finishes, without a second download.
	Keep func(Digest, io.Reader) error

	client *Client // nil for a file from Local
	path   string  // on disk; empty for an object
	object object
}

// List returns the files of a prefix, folder, glob or single file, in order of name. It looks into
// subfolders, and leaves out folder markers, hidden files and Office lock files.
func (c *Client) List(ctx context.Context, place settings.Place) (files []File, err error) {
	if place.IsS3() {
		files, err = c.listObjects(ctx, place.Path)
	} else {
		files, err = c.listFolder(ctx, place)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name }), nil
}

// Find returns the file of that name, which may hold slashes, under a folder or prefix.
// If there is none, the error is fs.ErrNotExist to errors.Is.
func (c *Client) Find(ctx context.Context, place settings.Place, name string) (File, error) {
	if err := checkName(name); err != nil {
		return File{}, err
	}
	if place.IsS3() {
		return c.findObject(ctx, parseAddress(place.Path).child(name))
	}
	return c.findLocal(localPlace(place).child(name))
}

// Open starts reading the file. An object is downloaded whole first, so that a reader never sees part of one.
func (f File) Open(ctx context.Context) (*Content, error) {
	if f.path == "" {
		return f.client.download(ctx, f)
	}
	return f.openLocal(ctx)
}

// Base is the last part of the file's name.
func (f File) Base() string { return path.Base(f.Name) }
