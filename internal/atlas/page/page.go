// Package page writes a map as an HTML page that needs no server or network.
//
// The modules in web/ run as they are written: an import map gives each of them
// to the browser as a data: URL. All crawled text travels in parts, which are
// compressed JSON that no HTML parser sees. A small map's parts are inside the
// page, and a large one's in a folder beside it.
package page

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"codeberg.org/go-fonts/stix/stix2textbold"
	"codeberg.org/go-fonts/stix/stix2textitalic"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/survey"
	"github.com/wend/wend/internal/atlas/terrain"
	"github.com/wend/wend/internal/text/patterns"
)

//go:embed web
var web embed.FS

// Signature is in every page that Write makes.
const Signature = `<meta name="generator" content="wend map">`

// The most that one file holds. Beyond this a browser is slow to open it.
const (
	maxPages = 50_000
	maxLinks = 5_000_000
)

// Content is what a page shows.
type Content struct {
	*atlas.Map
	Land  *terrain.Terrain
	Lists []survey.List
}

// FitsOneFile reports whether a map is small enough for [Write].
func FitsOneFile(m *atlas.Map) bool { return len(m.Pages) <= maxPages && m.Links.Count() <= maxLinks }

// Write writes a page that holds all its parts.
func Write(ctx context.Context, w io.Writer, c Content) error {
	var lock sync.Mutex
	parts := map[string]string{}
	site := newSite(c, len(c.Pages))
	err := site.writeParts(ctx, func(name, packed string) error {
		lock.Lock()
		defer lock.Unlock()
		parts[name] = packed
		return nil
	})
	if err != nil {
		return err
	}
	return writePage(w, c, site.describe(), parts, "")
}

// WriteSplit writes a page that loads its parts as it needs them. They go into the
// folder dir, which must exist, and which the page will find beside it under the
// name folder.
func WriteSplit(ctx context.Context, w io.Writer, c Content, dir, folder string) error {
	return writeSplit(ctx, w, c, dir, folder, pagesPerTile)
}

func writeSplit(ctx context.Context, w io.Writer, c Content, dir, folder string, tileSize int) error {
	var stamp atomic.Uint64
	// A script, unlike a fetch, may be loaded from a disk too.
	save := func(name, packed string) error {
		stamp.Add(xxh3.HashString(packed))
		return os.WriteFile(filepath.Join(dir, name+".js"), []byte(`document.currentScript.dataset.packed = "`+packed+`";`+"\n"), 0o666)
	}
	site := newSite(c, tileSize)
	if err := site.writeParts(ctx, save); err != nil {
		return err
	}
	if err := site.writeIndex(ctx, save, tileSize*postingsPerPage); err != nil {
		return err
	}
	var detail detailData
	var err error
	detail.Above = layers(c.Land.Above, tickOf(c.Land))
	if detail.Relief, err = encodeRelief(c.Land.Relief); err != nil {
		return err
	}
	if err := saveAll(ctx, save, "detail", 0, 1, func(int) any { return detail }); err != nil {
		return err
	}
	site.Land = fromAfar(c.Land)
	description := site.describe()
	// The stamp keeps a browser from mixing the parts of two maps.
	description.Folder, description.Stamp = url.PathEscape(folder), strconv.FormatUint(stamp.Load(), 36)
	return writePage(w, site.Content, description, map[string]string{}, "'self' file: ")
}

// IsPartsFolder reports whether a folder holds nothing but what WriteSplit writes,
// and what file managers leave.
func IsPartsFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !partFile().MatchString(e.Name()) })
}

var partFile = patterns.Lazy(`^(pages|links|items|set|words|shards|detail)-\d+\.js$|^(\.DS_Store|\._.*|Thumbs\.db|desktop\.ini)$`)

func writePage(w io.Writer, c Content, site *siteData, parts map[string]string, scriptSources string) (err error) {
	var relief []byte
	var work errgroup.Group
	work.Go(func() (err error) {
		relief, err = encodeRelief(c.Land.Relief)
		return err
	})
	parts["site"], err = pack(site)
	if err := cmp.Or(work.Wait(), err); err != nil {
		return err
	}
	data, err := json.Marshal(parts)
	if err != nil {
		return err
	}
	frame, err := web.ReadFile("web/page.html")
	if err != nil {
		return err
	}
	style, err := web.ReadFile("web/page.css")
	if err != nil {
		return err
	}
	imports, err := importMap()
	if err != nil {
		return err
	}
	encode := base64.StdEncoding.EncodeToString
	digest := sha256.Sum256(imports.json)
	_, err = strings.NewReplacer(
		"{{title}}", html.EscapeString(c.Title),
		"{{signature}}", Signature,
		"{{style}}", string(style),
		"{{bold}}", encode(stix2textbold.TTF),
		"{{italic}}", encode(stix2textitalic.TTF),
		"{{relief}}", encode(relief),
		"{{data}}", string(data),
		"{{imports}}", string(imports.json),
		"{{script-sources}}", scriptSources,
		"{{imports-digest}}", encode(digest[:]),
		"{{main}}", imports.main,
	).WriteString(w, string(frame))
	return err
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
