package storage

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

const (
	defaultTimeout = 10 * time.Minute
	defaultRegion  = "us-east-1"
	// maxSilence is how long a connection may deliver nothing before it counts as stalled.
	maxSilence = 30 * time.Second
	maxTries   = 5
	firstPause = 100 * time.Millisecond
)

// pauseAfter is the wait after a failed try, counted from 1.
func pauseAfter(try int) time.Duration {
	longest := firstPause << try
	return longest/2 + rand.N(longest/2)
}

// bucketAPI returns the SDK's client, and loads it on first use. The address is for errors.
func (c *Client) bucketAPI(ctx context.Context, address string) (*s3.Client, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.api != nil {
		return c.api, nil
	}
	loaded, err := config.LoadDefaultConfig(ctx, c.loadOptions)
	if err != nil {
		return nil, &Error{address, fmt.Sprintf("the AWS configuration cannot be loaded (%v)", err), "Check AWS_PROFILE and the files in ~/.aws.", err}
	}
	c.api, err = c.connect(ctx, loaded, address)
	return c.api, err
}

func (c *Client) loadOptions(o *config.LoadOptions) error {
	o.Region, o.DefaultRegion = c.settings.Region, defaultRegion
	o.Logger = logging.Nop{}
	// A short deadline still leaves time to notice a stall and try again.
	o.HTTPClient = awshttp.NewBuildableClient().WithReadTimeout(min(maxSilence, c.settings.Timeout/4))
	o.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.RateLimiter = maxTries, ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(try int, _ error) (time.Duration, error) { return pauseAfter(try), nil })
			// S3 answers so when two conditional uploads race.
			o.Retryables = append(o.Retryables, retry.RetryableErrorCode{Codes: map[string]struct{}{"ConditionalRequestConflict": {}}})
		})
	}
	// An instance's role is for AWS itself, and must not be offered to another store.
	if cmp.Or(c.settings.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")) != "" {
		o.EC2IMDSClientEnableState = imds.ClientDisabled
	}
	return nil
}

func (c *Client) connect(ctx context.Context, loaded aws.Config, address string) (*s3.Client, error) {
	if _, err := loaded.Credentials.Retrieve(ctx); err != nil {
		problem := fmt.Sprintf("no AWS credentials were found (%v)", innermost(err))
		return nil, &Error{address, problem, "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.", err}
	}
	return s3.NewFromConfig(loaded, func(o *s3.Options) {
		if c.settings.Endpoint != "" {
			o.BaseEndpoint = &c.settings.Endpoint
		}
		if o.BaseEndpoint != nil {
			// Compatible stores seldom have a host name per bucket, and some refuse checksums in trailers.
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
	}), nil
}

// allowSilence is for uploads, during which the server says nothing however long they take.
func allowSilence(o *s3.Options) {
	if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
		o.HTTPClient = client.WithReadTimeout(0)
	}
}
