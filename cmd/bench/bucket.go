package main

import (
	"encoding/xml"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
)

const bucket = "bench"

type listedObject struct {
	Key, ETag string
	Size      int64
}

// serveFolder answers S3's two requests for reading, from a folder and on loopback. Unlike a real
// store, it takes next to none of the processor time that the program being measured needs.
func serveFolder(folder string) *httptest.Server {
	const etag = `"1"`
	files := os.DirFS(folder)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key := strings.Trim(strings.TrimPrefix(r.URL.Path, "/"+bucket), "/"); key != "" {
			w.Header().Set("ETag", etag)
			http.ServeFileFS(w, r, files, key)
			return
		}
		var listing struct {
			XMLName  xml.Name `xml:"ListBucketResult"`
			Contents []listedObject
		}
		keys, _ := fs.Glob(files, path.Join(r.URL.Query().Get("prefix"), "*"))
		for _, key := range keys {
			if info, err := fs.Stat(files, key); err == nil {
				listing.Contents = append(listing.Contents, listedObject{key, etag, info.Size()})
			}
		}
		_ = xml.NewEncoder(w).Encode(listing) // the client reports a listing that is cut
	}))
}
