package promises

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/testkit/pgtest"
	"github.com/wend/wend/weburl"
)

const childDatabase = "WEND_TEST_MIGRATE"

// TestMain lets a test run this binary as a writer that it can kill.
func TestMain(m *testing.M) {
	database := os.Getenv(childDatabase)
	if database == "" {
		os.Exit(m.Run())
	}
	db, err := engine.OpenWriter(context.Background(), database)
	if err == nil {
		fmt.Println("open")
		err = errors.Join(begin(context.Background(), db), db.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func begin(ctx context.Context, db store.Writer) error {
	if err := db.Begin(ctx, func(stored store.Plan, _ bool) (store.Plan, error) { return stored, nil }); err != nil {
		return err
	}
	return db.End(ctx)
}

func format1(t *testing.T, extension string) []byte {
	content, err := os.ReadFile("testdata/format1" + extension)
	must(t, err)
	return content
}

func number(t *testing.T, driver, database, query string) (n int) {
	db, err := sql.Open(driver, database)
	must(t, err)
	must(t, db.QueryRowContext(t.Context(), query).Scan(&n), db.Close())
	return n
}

func TestOnlyAnAcceptedWriterMigrates(t *testing.T) {
	dir, content := t.TempDir(), format1(t, ".db")
	path := filepath.Join(dir, "old.db")
	must(t, os.WriteFile(path, content, 0o444), os.Chmod(dir, 0o555))
	storedPages(t, path)
	must(t, os.Chmod(dir, 0o755), os.Chmod(path, 0o644))
	storedPages(t, path)

	db, err := crawl.Open(t.Context(), path)
	must(t, err)
	if _, err := db.Run(t.Context(), crawl.Config{}, weburl.MustParse("http://other.test/")); !errors.Is(err, crawl.ErrOtherCrawl) {
		t.Errorf("another crawl gives %v", err)
	}
	must(t, db.Close())
	after, err := os.ReadFile(path)
	files, _ := os.ReadDir(dir)
	if err != nil || !bytes.Equal(after, content) || len(files) != 1 {
		t.Errorf("the database has changed, or has company: %v, %v", files, err)
	}
}

// manyPages adds enough to a format 1 table of URLs that migrating it takes a while.
const manyPages = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
	INSERT INTO %s (url, spelling, host, state, reason, role, depth, hops, rank, queued)
	SELECT 'http://other.test/' || i, '', '', 6, 'out of scope', 0, 1, 0, i, false FROM n`

// killWhileMigrating kills writers ever later, until one has migrated the database.
func killWhileMigrating(t *testing.T, database string, format func() int) {
	want := storedPages(t, database)
	for delay := time.Millisecond; format() == 1; delay *= 3 {
		if delay > time.Minute {
			t.Fatal("it was never migrated")
		}
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env, child.Stderr = append(os.Environ(), childDatabase+"="+database), os.Stderr
		opened, err := child.StdoutPipe()
		must(t, err, child.Start())
		_, err = opened.Read(make([]byte, 1))
		must(t, err)
		kill := time.AfterFunc(delay, func() { _ = child.Process.Kill() })
		_ = child.Wait() // it may have been killed
		kill.Stop()
		if storedPages(t, database) != want {
			t.Fatalf("after a kill at %v, the pages of format %d have changed", delay, format())
		}
	}
	if format() != store.Format {
		t.Errorf("the format is %d", format())
	}
}

func TestAKillLeavesOneSQLiteFormatOrTheOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.db")
	must(t, os.WriteFile(path, format1(t, ".db"), 0o644))
	number(t, "sqlite", path, fmt.Sprintf(manyPages, "urls")+"; SELECT 0")
	killWhileMigrating(t, path, func() int { return number(t, "sqlite", path, "PRAGMA user_version") })
}

func TestAKillLeavesOnePostgresFormatOrTheOther(t *testing.T) {
	url := pgtest.Start(t).URL()
	pgtest.Exec(t, url, string(format1(t, ".sql"))+fmt.Sprintf(manyPages, "public.wend_urls"))
	killWhileMigrating(t, url, func() int { return number(t, "pgx", url, "SELECT version FROM wend_format") })
}

func TestALiveWorkerOfAnOlderFormatHoldsTheMigrationBack(t *testing.T) {
	url := pgtest.Start(t).URL()
	pgtest.Exec(t, url, string(format1(t, ".sql"))+"UPDATE public.wend_workers SET present = true, seen = now()")
	db, err := engine.OpenWriter(t.Context(), url)
	must(t, err)
	defer db.Close()
	refused := make(chan error)
	go func() { refused <- begin(t.Context(), db) }()
	for range 100 {
		select {
		case err = <-refused:
			if !errors.Is(err, store.ErrBusy) {
				t.Fatalf("beside a live worker, got %v", err)
			}
			// This one was killed, and its lease has a moment left.
			pgtest.Exec(t, url, "UPDATE wend_workers SET seen = now() - interval '19.5 s'")
			must(t, begin(t.Context(), db))
			return
		case <-time.After(100 * time.Millisecond):
			pgtest.Exec(t, url, "UPDATE wend_workers SET seen = now()")
		}
	}
	t.Fatal("the writer was never refused")
}
