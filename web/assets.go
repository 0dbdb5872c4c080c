package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"sync"

	"github.com/fitout-eks/fitout/internal/service/problem"
)

//go:embed static
var static embed.FS

// assetVersions has a hash of each file's content, by its name.
var assetVersions = sync.OnceValue(func() map[string]string {
	versions := map[string]string{}
	files, _ := fs.ReadDir(static, "static") // What is embedded can be read.
	for _, file := range files {
		content, _ := static.ReadFile("static/" + file.Name())
		versions[file.Name()] = fmt.Sprintf("%.6x", sha256.Sum256(content))
	}
	return versions
})

// asset is the address of a file in static/. It changes with the file, so browsers may keep it for good.
func asset(name string) string { return "/static/" + name + "?v=" + assetVersions()[name] }

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("file")
	version, known := assetVersions()[name]
	if !known {
		return problem.New(problem.NotFound, "There is no such file.")
	}
	// During an upgrade, a page of one version may ask a replica of another.
	if r.Form.Get("v") == version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, static, "static/"+name)
	return nil
}
