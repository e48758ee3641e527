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
// databases hold half a crawl of it, so it must not change.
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
		for must(t, err); rows.Next(); {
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

// opensWhole checks that an old database holds what a new one would, before and
// after it is resumed.
func opensWhole(t *testing.T, driver, database string) {
	fresh := filepath.Join(t.TempDir(), "fresh.db")
	db, err := crawl.OpenSnapshot(t.Context(), database)
	must(t, err)
	found, err := db.Links(t.Context(), "http://example.org/")
	if must(t, err, db.Close()); len(found) != 7 {
		t.Errorf("the front page has the links %v", found)
	}
	for _, maxPages := range []int{pagesAtHalf, 0} {
		crawlSite(t, fresh, maxPages)
		if maxPages == 0 {
			crawlSite(t, database, maxPages)
		}
		if got, want := views(t, driver, database), views(t, "sqlite", fresh); got != want {
			t.Errorf("with MaxPages %d, the views hold\n%s\nand should hold\n%s", maxPages, got, want)
		}
	}
}

// released returns the contents of the committed databases that have an extension.
func released(t *testing.T, extension string) (contents [][]byte) {
	paths, _ := filepath.Glob("testdata/format*" + extension)
	if len(paths) == 0 {
		t.Fatal("no database is committed")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		contents = append(contents, content)
	}
	return contents
}

func release(t *testing.T, extension string, content []byte) {
	f, err := os.OpenFile("testdata/format"+*newFormat+extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	_, err = f.Write(content)
	must(t, err, f.Close())
}

func TestReleasedSQLiteDatabases(t *testing.T) {
	if path := filepath.Join(t.TempDir(), "new.db"); *newFormat != "" {
		crawlSite(t, path, pagesAtHalf)
		content, err := os.ReadFile(path)
		must(t, err)
		release(t, ".db", content)
	}
	for _, content := range released(t, ".db") {
		path := filepath.Join(t.TempDir(), "old.db")
		must(t, os.WriteFile(path, content, 0o644))
		opensWhole(t, "sqlite", path)
	}
}

func TestReleasedPostgresDatabases(t *testing.T) {
	server := pgtest.Start(t)
	if *newFormat != "" {
		crawlSite(t, server.URL(), pagesAtHalf)
		pgtest.Exec(t, server.URL(), "UPDATE wend_workers SET name = 'worker:1'")
		dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", server.URL()).Output()
		must(t, err)
		release(t, ".sql", regexp.MustCompile(`(?m)^(--.*|\\.*|)\n`).ReplaceAll(dump, nil))
	}
	for _, dump := range released(t, ".sql") {
		pgtest.Exec(t, server.URL(), "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"+string(dump))
		opensWhole(t, "pgx", server.URL())
	}
}
