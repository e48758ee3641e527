// Package page writes a map as one HTML file that needs no server or network.
//
// The modules in web/ run as they are written: an import map gives each of them
// to the browser as a data: URL. All crawled text travels in one compressed JSON
// document, which no HTML parser sees.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"image/png"
	"io"
	"io/fs"
	"path"
	"strings"

	"codeberg.org/go-fonts/stix/stix2textbold"
	"codeberg.org/go-fonts/stix/stix2textitalic"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/terrain"
)

//go:embed web
var web embed.FS

// Signature is in every page that Write makes.
const Signature = `<meta name="generator" content="wend map">`

// The most that a page holds. Beyond this a browser is slow to open it.
const (
	maxPages = 50_000
	maxLinks = 5_000_000
)

// Write writes the page, and returns how many of the map's pages it holds. Of a
// very large site, it has all the land but only the most linked pages.
func Write(w io.Writer, m *atlas.Map, land *terrain.Terrain) (kept int, err error) {
	site := describe(m, land, mostImportant(m, maxPages, maxLinks))
	var data, relief bytes.Buffer
	var work errgroup.Group
	work.Go(func() error { return png.Encode(&relief, land.Relief) })
	work.Go(func() error {
		packer := gzip.NewWriter(&data)
		if err := json.NewEncoder(packer).Encode(site); err != nil {
			return err
		}
		return packer.Close()
	})
	if err := work.Wait(); err != nil {
		return 0, err
	}

	frame, err := web.ReadFile("web/page.html")
	if err != nil {
		return 0, err
	}
	style, err := web.ReadFile("web/page.css")
	if err != nil {
		return 0, err
	}
	imports, err := importMap()
	if err != nil {
		return 0, err
	}
	encode := base64.StdEncoding.EncodeToString
	digest := sha256.Sum256(imports.json)
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(m.Title),
		"{{signature}}", Signature,
		"{{style}}", string(style),
		"{{bold}}", encode(stix2textbold.TTF),
		"{{italic}}", encode(stix2textitalic.TTF),
		"{{relief}}", encode(relief.Bytes()),
		"{{data}}", encode(data.Bytes()),
		"{{imports}}", string(imports.json),
		"{{imports-digest}}", encode(digest[:]),
		"{{main}}", imports.main,
	).WriteString(w, string(frame))
	return len(site.Pages), err
}

type modules struct {
	json []byte // the import map
	main string // the URL of the module that starts the others
}

func importMap() (modules, error) {
	files, err := fs.Glob(web, "web/*.js")
	if err != nil {
		return modules{}, err
	}
	urls := map[string]string{}
	for _, file := range files {
		source, err := web.ReadFile(file)
		if err != nil {
			return modules{}, err
		}
		urls["map/"+path.Base(file)] = "data:text/javascript;charset=utf-8;base64," + base64.StdEncoding.EncodeToString(source)
	}
	m := modules{main: urls["map/main.js"]}
	delete(urls, "map/main.js")
	m.json, err = json.Marshal(map[string]any{"imports": urls})
	return m, err
}
