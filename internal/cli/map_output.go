package cli

import (
	"bytes"
	"context"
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
	"github.com/wend/wend/internal/text/prose"
)

func mapFormat(file string) string { return strings.ToLower(filepath.Ext(file)) }

func (j *mapJob) checkOutputs(args []string) error {
	for _, file := range j.outputs {
		if !slices.Contains([]string{".html", ".htm", ".png", ".svg", ".csv"}, mapFormat(file)) {
			return fmt.Errorf("-o %s: the name must end in .html, .png, .svg or .csv", file)
		}
		if slices.ContainsFunc(args, func(arg string) bool { return sameFile(file, arg) }) || sameName(file, j.crawl.database) {
			return fmt.Errorf("-o %s would replace what is being mapped", file)
		}
		if err := checkOutput(file); err != nil {
			return err
		}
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
	old, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || bytes.Contains(old, []byte(page.Signature)) {
		return nil
	}
	return fmt.Errorf("%s exists and is not a map; name the file to write with -o", file)
}

func (j *mapJob) writeOutputs(ctx context.Context, m *atlas.Map) error {
	land := sync.OnceValues(func() (*terrain.Terrain, error) {
		j.status.show("Raising the land")
		return m.Terrain(ctx)
	})
	for _, file := range j.outputs {
		write := m.WriteCSV
		if mapFormat(file) != ".csv" {
			land, err := land()
			if err != nil {
				return err
			}
			write = func(w io.Writer) error { return j.draw(w, file, m, land) }
		}
		j.status.show("Writing the map")
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := replaceFile(file, write); err != nil {
			return err
		}
	}
	return nil
}

func (j *mapJob) draw(w io.Writer, file string, m *atlas.Map, land *terrain.Terrain) error {
	defer j.status.clear()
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
	kept, err := page.Write(w, m, land)
	j.status.clear()
	if kept < len(m.Pages) && err == nil {
		j.warnf("%s shows all the land, but holds only the %s most linked of %s", file, prose.Number(kept), prose.Count(len(m.Pages), m.Noun()))
	}
	return err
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
