package picture

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// An installedFont is a font of the system, of which only the name and the
// characters are read until it is used.
//
// The library's own fontscan is not used: its tables would slow the start of
// every command, and it fails where it cannot write a cache.
type installedFont struct {
	font.Description
	path  string
	index int // in a collection
	chars font.Cmap

	loaded *font.Face
	broken bool
}

// fontFolders returns the places where this system keeps fonts.
func fontFolders() []string {
	under := func(variable, path string) string {
		if os.Getenv(variable) == "" {
			return ""
		}
		return filepath.Join(os.Getenv(variable), path)
	}
	switch runtime.GOOS {
	case "windows":
		return []string{under("SystemRoot", "Fonts"), under("LocalAppData", "Microsoft/Windows/Fonts")}
	case "darwin":
		return []string{"/System/Library/Fonts", "/Library/Fonts", under("HOME", "Library/Fonts")}
	}
	folders := []string{cmp.Or(under("XDG_DATA_HOME", "fonts"), under("HOME", ".local/share/fonts")), under("HOME", ".fonts")}
	for _, data := range filepath.SplitList(os.Getenv("XDG_DATA_DIRS") + ":/usr/local/share:/usr/share") {
		if folder := filepath.Join(data, "fonts"); data != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// findFonts returns the outline fonts in and below some folders. It passes over
// whatever cannot be read.
func findFonts(folders []string) (found []*installedFont) {
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, _ error) error {
			if slices.Contains([]string{".ttf", ".otf", ".ttc", ".otc"}, strings.ToLower(filepath.Ext(path))) {
				found = append(found, describeFonts(filepath.Join(folder, path))...)
			}
			return nil
		})
	}
	return found
}

func describeFonts(path string) (found []*installedFont) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	loaders, _ := ot.NewLoaders(file) // a damaged file has none
	for index, loader := range loaders {
		hasOutlines := slices.ContainsFunc([]string{"glyf", "CFF ", "CFF2"}, func(table string) bool { return loader.HasTable(ot.MustNewTag(table)) })
		description, _ := font.Describe(loader, nil)
		// Apple's last resort has a box for every character.
		if !hasOutlines || strings.Contains(description.Family, "LastResort") {
			continue
		}
		raw, _ := loader.RawTable(ot.MustNewTag("cmap")) // a missing table fails to parse
		table, _, err := tables.ParseCmap(raw)
		if err != nil {
			continue
		}
		if chars, _, err := font.ProcessCmap(table, tables.FPNone); err == nil {
			found = append(found, &installedFont{Description: description, path: path, index: index, chars: chars})
		}
	}
	return found
}

func (f *installedFont) has(r rune) bool {
	glyph, _ := f.chars.Lookup(r)
	return glyph != 0 && !f.broken
}

// load returns the whole font, or nil if it turns out to be damaged.
func (f *installedFont) load() *font.Face {
	if f.loaded != nil {
		return f.loaded
	}
	f.broken = true
	file, err := os.Open(f.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	loaders, err := ot.NewLoaders(file)
	if err != nil || f.index >= len(loaders) {
		return nil
	}
	if parsed, err := font.NewFont(loaders[f.index]); err == nil {
		f.loaded, f.broken = font.NewFace(parsed), false
	}
	return f.loaded
}

// mismatch says how badly a font goes with a built-in one. Few scripts have
// italics, so an upright font is wanted for every face.
func (f *installedFont) mismatch(builtIn face) (points int) {
	family := strings.ToLower(f.Family)
	named := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(family, word) })
	}
	for _, fault := range []struct {
		applies bool
		points  int
	}{
		{f.Aspect.Style == font.StyleItalic, 16},
		{named("mono", "unifont", "nastaliq", "rashi", "math") || f.Aspect.Weight < font.WeightNormal, 8},
		{(f.Aspect.Weight >= font.WeightSemibold) != (builtIn == bold), 4},
		{named("serif", "naskh", "mincho", "song", "times") != (builtIn != plain), 2},
		{!named("noto sans", "noto serif", "noto naskh"), 1}, // these match each other across scripts
	} {
		if fault.applies {
			points += fault.points
		}
	}
	return points
}
