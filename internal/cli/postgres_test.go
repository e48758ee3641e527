package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wend/wend/internal/testkit/pgtest"
)

func TestPostgresScripts(t *testing.T) {
	server := pgtest.Start(t)
	runScripts(t, "postgres", func(env *testscript.Env) error {
		env.Setenv("DB", server.NewCrawl())
		env.Setenv("PASSWORD", pgtest.Password)
		return nil
	})
}
