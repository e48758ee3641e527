package sqlite_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/sqlite"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func execute(t *testing.T, path, statements string) {
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.ExecContext(t.Context(), statements)
	must(t, err, db.Close())
}

func create(t *testing.T, path string) {
	db, err := sqlite.OpenWriter(t.Context(), path)
	must(t, err)
	must(t, db.Close())
}

func TestRefusedFilesAreLeftUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		write func(t *testing.T, path string)
		want  error
	}{
		"text": {func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte("notes\n"), 0o644)) }, store.ErrForeign},
		"another program's": {func(t *testing.T, path string) {
			execute(t, path, "PRAGMA journal_mode = WAL; PRAGMA user_version = 1; CREATE TABLE pages (url)")
		}, store.ErrForeign},
		"newer": {func(t *testing.T, path string) {
			create(t, path)
			execute(t, path, "PRAGMA user_version = 1000")
		}, store.ErrNewer},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "crawl.db")
			c.write(t, path)
			before, err := os.ReadFile(path)
			must(t, err)
			_, writeErr := sqlite.OpenWriter(t.Context(), path)
			_, readErr := sqlite.OpenReader(t.Context(), path)
			if !errors.Is(writeErr, c.want) || !errors.Is(readErr, c.want) {
				t.Errorf("got %v and %v, want %v", writeErr, readErr, c.want)
			}
			after, err := os.ReadFile(path)
			must(t, err)
			if files, _ := filepath.Glob(path + "*"); !bytes.Equal(before, after) || !slices.Equal(files, []string{path}) {
				t.Errorf("the file or its folder has changed: %v", files)
			}
		})
	}
}

func TestOneWriterAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	first, err := sqlite.OpenWriter(t.Context(), path)
	must(t, err)
	names := []string{path}
	if alias := filepath.Join(t.TempDir(), "alias.db"); os.Symlink(path, alias) == nil {
		names = append(names, alias)
	}
	for _, name := range names {
		if _, err := sqlite.OpenWriter(t.Context(), name); !errors.Is(err, store.ErrBusy) {
			t.Errorf("a second writer of %s gets %v", name, err)
		}
	}
	must(t, first.Close())
	create(t, path)
}

func TestAnEmptyFileIsANewDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crawl.db")
	must(t, os.WriteFile(path, nil, 0o644))
	for range 2 {
		if _, err := sqlite.OpenReader(t.Context(), path); !errors.Is(err, store.ErrNoCrawl) {
			t.Errorf("a reader gets %v", err)
		}
		create(t, path)
	}
}
