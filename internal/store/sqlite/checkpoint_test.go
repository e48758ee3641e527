package sqlite

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheLogStaysShortWhileCommitsNeverPause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crawl.db")
	db, err := OpenWriter(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const rowSize, pageSize, mostRows = 1 << 20, 8192, 100
	rows, restarts := 0, 0
	for before := 0; restarts < 2; rows++ {
		if rows == mostRows {
			t.Fatalf("the log was started afresh %d times in %d MiB", restarts, rows)
		}
		err := db.transaction(func() error { return db.exec("INSERT INTO evidence VALUES (?, zeroblob(?))", rows, rowSize) })
		if err != nil {
			t.Fatal(err)
		}
		var busy, pages, copied int
		if _, err := db.row(logStatus, nil, &busy, &pages, &copied); err != nil {
			t.Fatal(err)
		}
		if pages < before {
			restarts++
		}
		before = pages
	}
	if info, err := os.Stat(path); err != nil || info.Size() < 2*(logPages*pageSize-rowSize) {
		t.Errorf("the pages have not reached the file: %v, %v", info, err)
	}
	var stored int
	var integrity string
	_, err = db.row("SELECT count(*), (SELECT * FROM pragma_integrity_check) FROM evidence", nil, &stored, &integrity)
	if err != nil || stored != rows || integrity != "ok" {
		t.Errorf("got %d of %d rows, integrity %q, error %v", stored, rows, integrity, err)
	}
}
