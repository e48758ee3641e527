package postgres_test

import (
	"database/sql"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"go.uber.org/goleak"

	"github.com/wend/wend/internal/testkit/pgtest"
	"github.com/wend/wend/internal/testkit/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestContract(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	storetest.Run(t, storetest.Engine{
		New: func(testing.TB) string { return server.NewCrawl() },
		SQL: func(name string) (*sql.DB, error) { return sql.Open("pgx", name) },
	})
}
