package storage

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/bmatcuk/doublestar/v4"
)

// object is the address of an object or a prefix.
type object struct{ bucket, key string }

// parseAddress does not use net/url, since a key may hold ?, # and %.
func parseAddress(address string) object {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(address, "s3://"), "/")
	return object{bucket, key}
}

func (o object) String() string { return "s3://" + o.bucket + "/" + o.key }

// folder ends the key with a slash, so that stripe does not take in stripe-test/.
func (o object) folder() object {
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		o.key += "/"
	}
	return o
}

func (o object) child(name string) object { return object{o.bucket, o.folder().key + name} }

func (c *Client) objectFile(at object, size *int64, etag *string, modified *time.Time) File {
	return File{Name: at.String(), Size: aws.ToInt64(size), Stamp: aws.ToString(etag), Modified: aws.ToTime(modified), client: c, object: at}
}

func (c *Client) listObjects(ctx context.Context, address string) ([]File, error) {
	at := parseAddress(address)
	if start := globStart(at.key); start >= 0 {
		pattern := strings.TrimSuffix(at.key, "/")
		if !doublestar.ValidatePattern(pattern) {
			return nil, patternError(address)
		}
		return c.listPrefix(ctx, object{at.bucket, at.key[:start]}, func(key string) bool { return matchesGlob(pattern, key) })
	}
	files, listErr := c.listPrefix(ctx, at.folder(), func(string) bool { return true })
	if len(files) > 0 || at == at.folder() || listErr != nil && httpStatus(listErr) != http.StatusForbidden {
		return files, listErr
	}
	// The address may name one object, which takes no permission to list.
	file, err := c.findObject(ctx, at)
	switch {
	case err == nil:
		return []File{file}, nil
	case listErr != nil, errors.Is(err, fs.ErrNotExist):
		return nil, listErr
	default:
		return nil, err
	}
}

func (c *Client) listPrefix(ctx context.Context, prefix object, wanted func(key string) bool) ([]File, error) {
	api, err := c.bucketAPI(ctx, prefix.String())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	folder, _ := path.Split(prefix.key)
	var files []File
	for pages := s3.NewListObjectsV2Paginator(api, &s3.ListObjectsV2Input{Bucket: &prefix.bucket, Prefix: &prefix.key}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, c.s3Error(prefix.String(), "s3:ListBucket on the bucket", err)
		}
		if aws.ToBool(page.IsTruncated) && aws.ToString(page.NextContinuationToken) == "" {
			return nil, &Error{Name: prefix.String(), Problem: "the store cut its listing short", Remedy: "Use a store that supports ListObjectsV2."}
		}
		for _, item := range page.Contents {
			key := aws.ToString(item.Key)
			if !strings.HasSuffix(key, "/") && !hasClutter(strings.TrimPrefix(key, folder)) && wanted(key) {
				files = append(files, c.objectFile(object{prefix.bucket, key}, item.Size, item.ETag, item.LastModified))
			}
		}
	}
	return files, nil
}

func (c *Client) findObject(ctx context.Context, at object) (File, error) {
	api, err := c.bucketAPI(ctx, at.String())
	if err != nil {
		return File{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	head, err := api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &at.bucket, Key: &at.key})
	if err != nil {
		return File{}, c.s3Error(at.String(), "s3:GetObject on the object and s3:ListBucket on the bucket", err)
	}
	return c.objectFile(at, head.ContentLength, head.ETag, head.LastModified), nil
}
