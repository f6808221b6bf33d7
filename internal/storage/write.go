package storage

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/renameio/v2"
	"github.com/paidonce/paidonce/internal/settings"
)

// WriteFile replaces or creates a file that only its owner can read, and its folder if need be.
// Whatever happens, the file is either as it was or complete. The writer is buffered.
func WriteFile(path string, write func(io.Writer) error) error {
	pending, err := newPending(path)
	if err != nil {
		return writeError(path, err)
	}
	defer func() { _ = pending.Cleanup() }()
	if err := writeBuffered(pending, path, write, writeError); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return writeError(path, err)
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// Create atomically makes a file under a folder or prefix, and returns its path or address. The name
// may hold slashes. It never overwrites: the same content there already is success, and other content is ErrExists.
func (c *Client) Create(ctx context.Context, place settings.Place, name string, write func(io.Writer) error) (where string, err error) {
	hash := sha256.New()
	where, created, err := c.CreateIfAbsent(ctx, place, name, func(w io.Writer) error { return write(io.MultiWriter(w, hash)) })
	if err == nil && !created {
		err = c.compare(ctx, place, name, hex.EncodeToString(hash.Sum(nil)))
	}
	if err != nil {
		return "", err
	}
	return where, nil
}

// CreateIfAbsent is Create for a name that vouches for its content: it leaves a file that is there unread.
func (c *Client) CreateIfAbsent(ctx context.Context, place settings.Place, name string, write func(io.Writer) error) (where string, created bool, err error) {
	if err := checkName(name); err != nil {
		return "", false, err
	}
	if place.IsS3() {
		at := parseAddress(place.Path).child(name)
		created, err = c.createObject(ctx, at, write)
		return at.String(), created, err
	}
	where = localPlace(place).child(name).path
	created, err = createFile(where, write)
	return where, created, err
}

// compare returns ErrExists unless the file that is there has the digest.
func (c *Client) compare(ctx context.Context, place settings.Place, name, digest string) error {
	file, err := c.Find(ctx, place, name)
	if err != nil {
		return err
	}
	content, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	content.file.client = nil // this is no input, so OnRead does not count it
	found, err := content.Finish()
	if err == nil && found.SHA256 != digest {
		return &Error{file.Name, "it " + ErrExists.Error(), "Move it away or choose another place; it is never overwritten.", ErrExists}
	}
	return err
}

func createFile(path string, write func(io.Writer) error) (created bool, err error) {
	pending, err := newPending(path)
	if err != nil {
		return false, writeError(path, err)
	}
	defer func() { _ = pending.Cleanup() }()
	if err := writeBuffered(pending, path, write, writeError); err != nil {
		return false, err
	}
	if err := pending.Sync(); err != nil {
		return false, writeError(path, err)
	}
	// Unlike a rename, a link fails if the name is taken.
	if err := os.Link(pending.Name(), path); err != nil {
		if _, err := os.Lstat(path); err == nil {
			return false, nil
		}
		// The name is free, so this file system has no hard links, as on many network shares.
		if err := pending.CloseAtomicallyReplace(); err != nil {
			return false, writeError(path, err)
		}
	}
	syncFolder(filepath.Dir(path))
	return true, nil
}

func (c *Client) createObject(ctx context.Context, at object, write func(io.Writer) error) (created bool, err error) {
	// The SDK can sign and retry only a body that it can rewind.
	spool, err := newSpool(at.String())
	if err != nil {
		return false, err
	}
	defer func() { _ = spool.Close() }()
	if err := writeBuffered(spool, at.String(), write, spoolError); err != nil {
		return false, err
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return false, spoolError(at.String(), err)
	}
	// Some stores ignore If-None-Match, so look first. Credentials that may only write get 403.
	if _, err := c.findObject(ctx, at); !errors.Is(err, fs.ErrNotExist) && httpStatus(err) != http.StatusForbidden {
		return false, err
	}
	api, err := c.bucketAPI(ctx, at.String())
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	_, err = api.PutObject(ctx, &s3.PutObjectInput{Bucket: &at.bucket, Key: &at.key, Body: spool, IfNoneMatch: aws.String("*")}, allowSilence)
	if err != nil && httpStatus(err) != http.StatusPreconditionFailed {
		return false, c.s3Error(at.String(), "s3:PutObject on the prefix", err)
	}
	return err == nil, nil
}

// newPending starts a hidden file beside path.
func newPending(path string) (*renameio.PendingFile, error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return renameio.NewPendingFile(path, renameio.WithTempDir(folder), renameio.WithStaticPermissions(0o600))
}

// writeBuffered explains a failure of the file, and passes any other error of write on as it is.
func writeBuffered(file io.Writer, name string, write func(io.Writer) error, explain func(string, error) error) error {
	buffer := bufio.NewWriterSize(file, 64<<10)
	err := write(buffer)
	if err := buffer.Flush(); err != nil {
		return explain(name, err)
	}
	return err
}

// syncFolder makes a new name outlast a power cut, on the file systems that can do so.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
