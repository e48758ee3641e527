package promises

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/testkit/pgtest"
	"github.com/wend/wend/weburl"
)

var newFormat = flag.String("format", "", "write the databases of this new format `NUMBER`")

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// site gives a page in every state and a link of every kind. The committed
// databases hold half a crawl of it, or a whole one, so it must not change.
func site(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch r.URL.Path {
	case "/robots.txt":
		_, _ = io.WriteString(w, "User-agent: *\nDisallow: /private\n")
	case "/":
		w.Header().Set("ETag", `"1"`)
		_, _ = io.WriteString(w, `<title>Café ☕</title><link rel=license href=/old><h1 id=top>
<img src=/missing.png alt='a "picture"'> <a href=/private rel=nofollow>private</a> <a href=/limited>limited</a>
<a href=https://example.com/>elsewhere</a> <a href=/%7eann#top>Ann</a> <a href=/later>later</a>`)
	case "/old":
		http.Redirect(w, r, "/later", http.StatusMovedPermanently)
	case "/limited":
		w.WriteHeader(http.StatusTooManyRequests)
	case "/~ann", "/later", "/last":
		_, _ = io.WriteString(w, `<a href=/#top>home</a> <a href=/last>last</a>`)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// crawlSite crawls the site as example.org, on loopback.
func crawlSite(t *testing.T, database string, maxPages int) {
	server := httptest.NewServer(http.HandlerFunc(site))
	defer server.Close()
	client := &fetch.Client{
		Proxy: func(weburl.URL) (weburl.URL, error) { return weburl.URL{}, nil },
		LookupHost: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		},
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}
	db, err := crawl.Open(t.Context(), database)
	must(t, err)
	cfg := crawl.Config{Client: client, Concurrency: 1, Retries: new(0), MaxPages: maxPages}
	_, err = db.Run(t.Context(), cfg, weburl.MustParse("http://example.org/"))
	must(t, err, db.Close())
}

// views returns the rows of the three views, sorted.
func views(t *testing.T, driver, database string) string {
	db, err := sql.Open(driver, database)
	must(t, err)
	defer db.Close()
	var lines []string
	for _, query := range []string{
		"SELECT 'page', url, state, code, reason, media_type, size, title, depth, seq, redirect, substr(CAST(fetched_at AS text), 1, 2) FROM pages",
		"SELECT 'link', source, target, fragment, kind, text, line, col FROM links",
		"SELECT 'edge', source, target FROM edges",
	} {
		rows, err := db.QueryContext(t.Context(), query)
		must(t, err)
		columns, err := rows.Columns()
		must(t, err)
		for rows.Next() {
			values, into := make([]any, len(columns)), make([]any, len(columns))
			for i := range values {
				into[i] = &values[i]
			}
			must(t, rows.Scan(into...))
			lines = append(lines, fmt.Sprintln(values...))
		}
		must(t, rows.Err(), rows.Close())
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

const pagesAtHalf = 5

// stages gives MaxPages for each database of a format, by the end of its name.
var stages = map[string]int{"": pagesAtHalf, "-finished": 0}

// storedPages returns the private facts of each page, which later runs decide by.
func storedPages(t *testing.T, database string) string {
	var lines []string
	must(t, engine.Read(t.Context(), database, func(db store.Reader) error {
		pages, err := store.Collect(db.Pages(t.Context()))
		for _, p := range pages {
			lines = append(lines, fmt.Sprintln(p.URL, p.State, p.Cause, p.Role, p.Hash))
		}
		return err
	}))
	return strings.Join(lines, "")
}

// opensWhole checks that an old database holds what a new one would, before and
// after it is resumed.
func opensWhole(t *testing.T, driver, database string, maxPages int) {
	fresh := filepath.Join(t.TempDir(), "fresh.db")
	compare := func(when string) {
		if got, want := views(t, driver, database)+storedPages(t, database), views(t, "sqlite", fresh)+storedPages(t, fresh); got != want {
			t.Errorf("%s it is resumed, it holds\n%s\nand should hold\n%s", when, got, want)
		}
	}
	db, err := crawl.OpenSnapshot(t.Context(), database)
	must(t, err)
	found, err := db.Links(t.Context(), "http://example.org/")
	must(t, err, db.Close())
	if len(found) != 7 {
		t.Errorf("the front page has the links %v", found)
	}
	crawlSite(t, fresh, maxPages)
	compare("before")
	crawlSite(t, fresh, 0)
	crawlSite(t, database, 0)
	compare("after")
}

// eachReleased runs a test on each committed database that has an extension.
func eachReleased(t *testing.T, extension string, test func(t *testing.T, content []byte, maxPages int)) {
	for stage, maxPages := range stages {
		paths, _ := filepath.Glob("testdata/format[0-9]" + stage + extension)
		if len(paths) == 0 {
			t.Fatal("no database is committed")
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			t.Run(filepath.Base(path), func(t *testing.T) { test(t, content, maxPages) })
		}
	}
}

func release(t *testing.T, extension string, content []byte) {
	f, err := os.OpenFile("testdata/format"+*newFormat+extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	_, err = f.Write(content)
	must(t, err, f.Close())
}

func TestReleasedSQLiteDatabases(t *testing.T) {
	for stage, maxPages := range stages {
		if path := filepath.Join(t.TempDir(), "new.db"); *newFormat != "" {
			crawlSite(t, path, maxPages)
			content, err := os.ReadFile(path)
			must(t, err)
			release(t, stage+".db", content)
		}
	}
	eachReleased(t, ".db", func(t *testing.T, content []byte, maxPages int) {
		path := filepath.Join(t.TempDir(), "old.db")
		must(t, os.WriteFile(path, content, 0o644))
		opensWhole(t, "sqlite", path, maxPages)
	})
}

const emptySchema = "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"

func TestReleasedPostgresDatabases(t *testing.T) {
	server := pgtest.Start(t)
	for stage, maxPages := range stages {
		if *newFormat != "" {
			pgtest.Exec(t, server.URL(), emptySchema)
			crawlSite(t, server.URL(), maxPages)
			pgtest.Exec(t, server.URL(), "UPDATE wend_workers SET name = 'worker:1'")
			dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", server.URL()).Output()
			must(t, err)
			release(t, stage+".sql", regexp.MustCompile(`(?m)^(--.*|\\.*|)\n`).ReplaceAll(dump, nil))
		}
	}
	eachReleased(t, ".sql", func(t *testing.T, dump []byte, maxPages int) {
		pgtest.Exec(t, server.URL(), emptySchema+string(dump))
		opensWhole(t, "pgx", server.URL(), maxPages)
	})
}
