package generator

import (
	"encoding/json"
	"path/filepath"
)

// ShellRoots returns the folders that "/" stands for if a file is the index.html
// of a Vite or Create React App project, and nil otherwise.
func (f *Finder) ShellRoots(file string) []string {
	if f.choice == None || filepath.Base(file) != "index.html" {
		return nil
	}
	switch dir := filepath.Dir(file); {
	case dependsOn(dir, "vite") || firstFile(join(dir, "vite.config.js"), join(dir, "vite.config.ts")) != "":
		return []string{dir, join(dir, "public")}
	case filepath.Base(dir) == "public" && dependsOn(filepath.Dir(dir), "react-scripts"):
		return []string{dir}
	}
	return nil
}

// dependsOn reports whether a folder's package.json names a package.
func dependsOn(dir, name string) bool {
	text := ReadText(join(dir, "package.json"))
	if text == nil {
		return false
	}
	var manifest struct{ Dependencies, DevDependencies map[string]string }
	_ = json.Unmarshal(text, &manifest) // what is malformed depends on nothing
	return manifest.Dependencies[name] != "" || manifest.DevDependencies[name] != ""
}
