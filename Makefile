VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
export CGO_ENABLED := 0

# No test may look for real AWS credentials.
TEST_ENV := AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=testsecret

.PHONY: build run test test-s3 lint bench sample-data

build:
	go build -trimpath -ldflags '-X main.version=$(VERSION)' -o bin/paidonce ./cmd/paidonce

run: build
	bin/paidonce check -c sample-data/paidonce.yaml

test:
	$(TEST_ENV) go test ./...

# Needs SeaweedFS: weed on the PATH, or WEED=/path/to/weed.
test-s3:
	$(TEST_ENV) go test -count=1 -tags seaweedfs -run SeaweedFS ./...

lint:
	go vet -tags seaweedfs ./...
	golangci-lint run --build-tags seaweedfs ./...

# Needs DuckDB: duckdb on the PATH, or DUCKDB=/path/to/duckdb.
DUCKDB ?= duckdb
bench: build
	go run ./cmd/bench -paidonce bin/paidonce -duckdb $(DUCKDB) $(BENCH)

sample-data:
	go generate ./internal/simulator
