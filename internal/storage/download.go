package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// newSpool returns a private temporary file without a name, so that even a kill leaves nothing behind.
func newSpool(name string) (*os.File, error) {
	spool, err := os.CreateTemp("", "paidonce-")
	if err != nil {
		return nil, spoolError(name, err)
	}
	if err := os.Remove(spool.Name()); err != nil {
		return nil, spoolError(name, errors.Join(err, spool.Close()))
	}
	return spool, nil
}

// cutError is a failure in mid-body, which the SDK does not retry.
type cutError struct{ error }

func (c *Client) download(ctx context.Context, file File) (*Content, error) {
	api, err := c.bucketAPI(ctx, file.Name)
	if err != nil {
		return nil, err
	}
	deadline, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	for try := 1; ; try++ {
		spool, version, err := fetch(deadline, api, file)
		if err == nil {
			content := newContent(ctx, file, spool)
			content.version = version
			return content, nil
		}
		cut, isCut := errors.AsType[cutError](err)
		if !isCut {
			return nil, c.s3Error(file.Name, "s3:GetObject on the object, and kms:Decrypt if a KMS key protects it", err)
		}
		if try == maxTries {
			problem := fmt.Sprintf("the download broke off %d times (%v)", try, innermost(cut.error))
			return nil, &Error{file.Name, problem, "Check the network, then run again.", cut.error}
		}
		select {
		case <-deadline.Done(): // the next request fails at once, and says why
		case <-time.After(pauseAfter(try)):
		}
	}
}

// fetch makes one try at copying the listed version of an object into a spool, ready to be read.
func fetch(ctx context.Context, api *s3.Client, file File) (spool *os.File, version string, err error) {
	request := &s3.GetObjectInput{Bucket: &file.object.bucket, Key: &file.object.key}
	if file.Stamp != "" {
		request.IfMatch = &file.Stamp
	}
	response, err := api.GetObject(ctx, request)
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = response.Body.Close() }()
	if spool, err = newSpool(file.Name); err != nil {
		return nil, "", err
	}
	if err := fill(spool, response.Body, file); err != nil {
		_ = spool.Close()
		return nil, "", err
	}
	// A bucket that once kept versions calls the lack of one "null".
	if version = aws.ToString(response.VersionId); version == "null" {
		version = ""
	}
	return spool, version, nil
}

func fill(spool *os.File, body io.Reader, file File) error {
	size, err := io.Copy(spool, io.LimitReader(body, file.Size+1))
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return spoolError(file.Name, err)
	} else if err != nil {
		return cutError{err}
	}
	if size != file.Size {
		return cutError{fmt.Errorf("its length is not the %d bytes listed", file.Size)}
	}
	_, err = spool.Seek(0, io.SeekStart)
	return err
}
