package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/page"
	"github.com/wend/wend/internal/atlas/picture"
	"github.com/wend/wend/internal/atlas/terrain"
	"github.com/wend/wend/internal/store/engine"
)

func mapFormat(output string) string { return strings.ToLower(filepath.Ext(pageIn(output))) }

func isPage(output string) bool { return mapFormat(output) == ".html" || mapFormat(output) == ".htm" }

// isFolderName reports whether an output ends in a slash, or is a folder with no extension.
func isFolderName(output string) bool {
	info, err := os.Stat(output)
	return output != "" && os.IsPathSeparator(output[len(output)-1]) || err == nil && info.IsDir() && filepath.Ext(output) == ""
}

// pageIn returns the file that an output names.
func pageIn(output string) string {
	if isFolderName(output) {
		return filepath.Join(output, "index.html")
	}
	return output
}

// partsOf returns the folder for the parts of a page.
func partsOf(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) + "_files" }

// isOtherThanMap reports whether a file exists that is no map's page.
func isOtherThanMap(file string) bool {
	old, err := os.ReadFile(file)
	return !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(old, []byte(page.Signature))
}

func (j *mapJob) checkOutputs(args []string) error {
	for _, file := range j.outputs {
		if !slices.Contains([]string{".html", ".htm", ".png", ".svg", ".csv"}, mapFormat(file)) {
			return fmt.Errorf("-o %s: the name must end in .html, .png, .svg or .csv, or in a slash for a folder", file)
		}
		if slices.ContainsFunc(args, func(arg string) bool { return sameFile(file, arg) }) || sameName(file, j.crawl.database) || sameFile(file, j.since) {
			return fmt.Errorf("-o %s would replace what is being mapped", file)
		}
		if !isFolderName(file) {
			if err := checkOutput(file); err != nil {
				return err
			}
		} else if isOtherThanMap(pageIn(file)) {
			return fmt.Errorf("-o %s: %s exists and is not a map", file, pageIn(file))
		} else if err := checkParts(pageIn(file)); err != nil {
			return err
		}
	}
	return nil
}

// checkParts refuses a page whose parts would replace a folder that is no map's.
func checkParts(file string) error {
	parts := partsOf(file)
	if _, err := os.Lstat(parts); err == nil && !page.IsPartsFolder(parts) {
		return fmt.Errorf("cannot write the parts of %s: %s exists and is not a map's", file, parts)
	}
	return nil
}

// nameOutput names the page after the database if no -o was given. A name that
// the user did not choose never replaces anything but an earlier map.
func (j *mapJob) nameOutput(database string) error {
	if len(j.outputs) > 0 {
		return nil
	}
	file := "map.html"
	if !engine.IsServer(database) {
		file = strings.TrimSuffix(filepath.Base(database), filepath.Ext(database)) + ".html"
	}
	j.outputs = []string{file}
	if isOtherThanMap(file) {
		return fmt.Errorf("%s exists and is not a map; name the file to write with -o", file)
	}
	return nil
}

func (j *mapJob) writeOutputs(ctx context.Context, m *atlas.Map) error {
	land := sync.OnceValues(func() (*terrain.Terrain, error) {
		j.status.show("Raising the land")
		return m.Terrain(ctx)
	})
	for _, output := range j.outputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := j.writeOutput(ctx, output, m, land); err != nil {
			return err
		}
	}
	return nil
}

func (j *mapJob) writeOutput(ctx context.Context, output string, m *atlas.Map, raise func() (*terrain.Terrain, error)) error {
	if mapFormat(output) == ".csv" {
		return replaceFile(output, m.WriteCSV)
	}
	land, err := raise()
	if err != nil {
		return err
	}
	j.status.show("Writing the map")
	defer j.status.clear()
	if !isFolderName(output) && (!isPage(output) || page.FitsOneFile(m)) {
		return replaceFile(output, func(w io.Writer) error { return j.draw(ctx, w, output, m, land) })
	}
	err = j.writeSplitPage(ctx, pageIn(output), page.Content{Map: m, Land: land, Lists: j.lists})
	j.status.clear()
	if err == nil && !isFolderName(output) {
		j.warnf("the map is too large for one file, so %s needs the folder %s beside it", output, partsOf(output))
	}
	return err
}

func (j *mapJob) draw(ctx context.Context, w io.Writer, file string, m *atlas.Map, land *terrain.Terrain) error {
	switch mapFormat(file) {
	case ".svg":
		return picture.SVG(w, m, land)
	case ".png":
		replaced, err := picture.PNG(w, m, land)
		j.status.clear()
		if replaced && err == nil {
			j.warnf("%s leaves out names in scripts for which this machine has no font; .svg and .html show them", file)
		}
		return err
	}
	return page.Write(ctx, w, page.Content{Map: m, Land: land, Lists: j.lists})
}

// writeSplitPage writes a page, and beside it a folder of its parts. It replaces
// no folder but that of an earlier map.
func (j *mapJob) writeSplitPage(ctx context.Context, file string, content page.Content) error {
	if err := checkParts(file); err != nil {
		return err
	}
	parts := partsOf(file)
	draft := filepath.Join(filepath.Dir(file), ".wend-"+rand.Text())
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return cannotWrite(file, err)
	}
	defer os.RemoveAll(draft)
	return replaceFile(file, func(w io.Writer) error {
		if err := page.WriteSplit(ctx, w, content, draft, filepath.Base(parts)); err != nil {
			return err
		}
		if err := os.RemoveAll(parts); err != nil {
			return err
		}
		return os.Rename(draft, parts)
	})
}

// openFile hands a file to the user's browser or viewer, and does not wait for it.
func openFile(file string) error {
	path, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	command := []string{"xdg-open"}
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		command = filepath.SplitList(browser)[:1]
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	opener := exec.Command(command[0], append(command[1:], path)...)
	if err := opener.Start(); err != nil {
		return fmt.Errorf("cannot open %s; set BROWSER to a program that can: %w", file, err)
	}
	return opener.Process.Release()
}
