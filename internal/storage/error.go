package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/aws/smithy-go"
)

// ErrExists says that Create found other content under the name.
var ErrExists = errors.New("exists already, with other content")

// Error says what is wrong with a file or place, and what to do about it.
type Error struct {
	Name string
	// Problem does not repeat the name. It has no capital and no full stop.
	Problem string
	// Remedy is a whole sentence.
	Remedy string
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s. %s", e.Name, e.Problem, e.Remedy) }

func (e *Error) Unwrap() error { return e.Err }

// reason drops the operation and the absolute path from an error of the file system.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func readError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &Error{name, "there is no such file or folder", "Check the path; in the settings, a relative one starts from the settings file.", err}
	case errors.Is(err, fs.ErrPermission):
		return &Error{name, "permission to read it was refused", "Let the user that runs paidonce read it.", err}
	default:
		return &Error{name, fmt.Sprintf("it cannot be read (%v)", reason(err)), "Check the path and the disk, then run again.", err}
	}
}

func writeError(name string, err error) error {
	return &Error{name, fmt.Sprintf("it cannot be written (%v)", reason(err)), "Check that the folder is writable and that its disk has room.", err}
}

func spoolError(name string, err error) error {
	return &Error{name, fmt.Sprintf("its temporary copy cannot be written (%v)", reason(err)), "Make room in the temporary folder, or name another in TMPDIR.", err}
}

// httpStatus returns the status of the response that led to err, or 0.
func httpStatus(err error) int {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}

// s3Error explains a failed request, which needs the IAM permission named.
func (c *Client) s3Error(name, permission string, err error) error {
	if _, explained := errors.AsType[*Error](err); explained || errors.Is(err, context.Canceled) {
		return err
	}
	code := ""
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		code = apiErr.ErrorCode()
	}
	problem, remedy := "", ""
	switch status := httpStatus(err); {
	case errors.Is(err, context.DeadlineExceeded):
		problem, remedy = fmt.Sprintf("S3 did not finish within %v", c.settings.Timeout), "Check the network, or raise s3.timeout."
	case code == "InvalidObjectState":
		problem, remedy = "the object is in an archive storage class", "Restore it in S3, or move it out of the prefix."
	case code == "NoSuchBucket":
		problem, remedy = "there is no such bucket", "Check the bucket's name and s3.endpoint."
	case code == "InvalidAccessKeyId", code == "SignatureDoesNotMatch", code == "ExpiredToken", code == "InvalidToken":
		problem, remedy = "S3 did not accept the credentials ("+code+")", "Check or renew AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the profile in use."
	case status == http.StatusMovedPermanently, code == "AuthorizationHeaderMalformed":
		problem, remedy = "the bucket is in another region", "Set s3.region to the bucket's region."
	case status == http.StatusForbidden:
		problem, remedy = "S3 refused access (403)", "Check the credentials, and grant them "+permission+"."
	case status == http.StatusNotFound:
		problem, remedy, err = "there is no such object", "Check the address.", errors.Join(fs.ErrNotExist, err)
	case status == http.StatusPreconditionFailed:
		problem, remedy = "the object was replaced after it was listed", "Run again once the upload has finished."
	case status >= http.StatusBadRequest:
		problem, remedy = fmt.Sprintf("S3 answered %d (%s)", status, code), "Run again; if it persists, check the store and s3.endpoint."
	default:
		problem, remedy = fmt.Sprintf("the connection to S3 failed (%v)", innermost(err)), "Check the network and s3.endpoint, then run again."
	}
	return &Error{name, problem, remedy, err}
}

// innermost drops the SDK's layers of request ids, addresses and retry counts.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
