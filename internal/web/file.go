package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"
)

// file is kept compressed too, so that a request, which needs no credential, costs only a copy.
type file struct {
	name, tag      string
	plain, gzipped []byte
}

func newFile(name string, content []byte) *file {
	var gzipped bytes.Buffer
	writer := gzip.NewWriter(&gzipped)
	_, _ = writer.Write(content) // A buffer takes everything.
	_ = writer.Close()
	return &file{name: name, tag: fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content)), plain: content, gzipped: gzipped.Bytes()}
}

func (f *file) serve(w http.ResponseWriter, r *http.Request, caching string) {
	header, content := w.Header(), f.plain
	header.Set("Cache-Control", caching)
	header.Set("ETag", f.tag)
	header.Set("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && len(f.gzipped) < len(f.plain)*9/10 {
		header.Set("Content-Encoding", "gzip")
		content = f.gzipped
	}
	http.ServeContent(w, r, f.name, time.Time{}, bytes.NewReader(content))
}

func pageOf(built fs.FS, site Site) *file {
	page, err := fs.ReadFile(built, "index.html")
	if err != nil {
		page = absent
	}
	return newFile("index.html", bytes.Replace(page, []byte(`data-site="cluster"`), fmt.Appendf(nil, "data-site=%q", site), 1))
}

// assetsOf lists the files by their paths. Each is read when it is first asked for.
func assetsOf(built fs.FS) map[string]func() *file {
	assets := map[string]func() *file{}
	names, _ := fs.Glob(built, assetsPrefix[1:]+"*") // The pattern is valid.
	for _, name := range names {
		assets["/"+name] = sync.OnceValue(func() *file {
			content, _ := fs.ReadFile(built, name) // It is embedded.
			return newFile(name, content)
		})
	}
	return assets
}
