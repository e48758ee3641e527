package sqlite_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/wend/wend/internal/testkit/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, storetest.Engine{
		New: func(t testing.TB) string { return filepath.Join(t.TempDir(), "crawl.db") },
		SQL: func(name string) (*sql.DB, error) { return sql.Open("sqlite", name) },
	})
}
