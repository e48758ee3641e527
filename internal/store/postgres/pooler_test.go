package postgres_test

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/store/postgres"
	"github.com/wend/wend/internal/testkit/pgtest"
)

func TestSessionPoolingWorksWithASearchPath(t *testing.T) {
	server := pgtest.Start(t)
	for schema, size := range map[string]int{"roomy": 5, "tight": 1} {
		db, err := postgres.OpenWriter(t.Context(), server.Pooled("session", size)+"&search_path="+schema)
		if err != nil {
			t.Fatalf("a %s pool: %v", schema, err)
		}
		db.Close()
		pgtest.Exec(t, server.URL(), "SELECT FROM "+schema+".pages")
	}
}

func TestTransactionPoolingIsRefusedAndLeftAsItWas(t *testing.T) {
	server := pgtest.Start(t)
	for _, size := range []int{1, 5} {
		url := server.Pooled("transaction", size)
		if _, err := postgres.OpenWriter(t.Context(), url); err == nil || !strings.Contains(err.Error(), "transaction mode") {
			t.Errorf("with %d connections: got %v, want a refusal that names the mode", size, err)
		}
		pgtest.Exec(t, url, `DO $$ BEGIN
			ASSERT current_setting('enable_seqscan') = 'on' AND NOT EXISTS (SELECT FROM pg_prepared_statements);
		END $$`)
	}
}
