# An example, which has not been built by this project's tests.
# From the top of the repository:  docker build -f deploy/Dockerfile -t paidonce .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /paidonce ./cmd/paidonce

# The image has no PostgreSQL, so set `database`, and put `reports` and `archive` in S3 or on a volume.
FROM gcr.io/distroless/static:nonroot
COPY --from=build /paidonce /usr/local/bin/paidonce
ENTRYPOINT ["paidonce", "-c", "/etc/paidonce/paidonce.yaml"]
CMD ["schedule"]
