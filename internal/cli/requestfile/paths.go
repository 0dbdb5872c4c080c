package requestfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Extensions are those of the files that are read from a folder.
var Extensions = []string{"yaml", "yml", "json"}

// listFiles names each file once, however many of the paths lead to it.
func listFiles(paths []string) (files []string, problems Problems) {
	seen := map[string]bool{}
	add := func(file string) {
		if whole, _ := filepath.Abs(file); !seen[whole] {
			seen[whole], files = true, append(files, file)
		}
	}
	for _, path := range paths {
		if path == "" {
			problems = append(problems, Problem{Detail: "a path is empty"})
		} else if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
			add(path)
		} else if err := walkFolder(path, add); err != nil {
			problems = append(problems, Problem{Position: Position{File: path}, Detail: err.Error()})
		}
	}
	return files, problems
}

// walkFolder skips what is hidden, such as .github and an editor's lock files.
func walkFolder(folder string, visit func(file string)) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains(Extensions, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))):
			visit(filepath.Join(folder, path))
		}
		return nil
	})
}
