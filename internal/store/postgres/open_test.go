package postgres_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/testkit/pgtest"
	"github.com/wend/wend/internal/testkit/storetest"
)

func TestOpen(t *testing.T) {
	server := pgtest.Start(t)
	url := server.URL()
	read := func(t *testing.T, name string) string {
		t.Helper()
		r, err := engine.OpenReader(t.Context(), name)
		must(t, err)
		defer r.Close()
		p, err := store.FirstPage(r.Pages(t.Context()))
		must(t, err)
		return p.URL
	}

	t.Run("SearchPath", func(t *testing.T) {
		storetest.Join(t, url, storetest.Unlimited).Start("public/")
		_, err := engine.OpenReader(t.Context(), url+"&search_path=one,public")
		storetest.Equal(t, "a missing schema holds no crawl", errors.Is(err, store.ErrNoCrawl), true)
		paths := []string{"One,public", `"One"`, `"a,%20""b"";"`, "my-site", "2024"}
		for _, path := range paths {
			storetest.Join(t, url+"&search_path="+path, storetest.Unlimited).Start(path + "/")
		}
		for _, path := range paths {
			storetest.Equal(t, "crawl", read(t, url+"&search_path="+path), path+"/")
		}
		storetest.Equal(t, "default", read(t, url), "public/")
		storetest.Equal(t, "folded as the server does", read(t, url+"&search_path=one"), "One,public/")
	})

	t.Run("Environment", func(t *testing.T) {
		for name, value := range map[string]string{
			"PGHOST": "127.0.0.1", "PGPORT": fmt.Sprint(server.Port), "PGUSER": pgtest.User, "PGPASSWORD": pgtest.Password,
			"PGDATABASE": pgtest.User, "PGOPTIONS": "-c search_path=env",
		} {
			t.Setenv(name, value)
		}
		storetest.Join(t, "postgresql://", storetest.Unlimited).Start("env/")
		storetest.Equal(t, "crawl", read(t, url+"&search_path=env"), "env/")
	})

	t.Run("Refusals", func(t *testing.T) {
		storetest.Join(t, url+"&search_path=newer", storetest.Unlimited)
		pgtest.Exec(t, url, `UPDATE newer.wend_format SET version = 99; CREATE SCHEMA blog; CREATE TABLE blog.pages ();
			CREATE USER guest PASSWORD 'hunter2'`)
		pgtest.Exec(t, url, "CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
		for name, want := range map[string]string{
			url + "&search_path=newer":          "written by a newer wend (format 99",
			url + "&search_path=blog":           `the schema "blog" has a "pages" of its own`,
			url + "&dbname=latin":               "its encoding is LATIN1",
			url + "&dbname=absent":              `database "absent" does not exist`,
			url + "&password=hunter22":          "password authentication failed",
			url + "&user=guest&search_path=new": `cannot create tables in the schema "new"`,
			url + "&sslmode=require":            "server refused TLS",
		} {
			_, err := engine.OpenWriter(t.Context(), name)
			if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, pgtest.Password) || strings.Contains(got, "\n") {
				t.Errorf("%s: %s\nwant one line with %q and no password", name, got, want)
			}
		}
	})
}
