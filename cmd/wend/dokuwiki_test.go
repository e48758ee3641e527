//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/testkit/testservers"
)

// A real wiki, checked by its owner, who has just edited a page and so is offered
// links that revert it.
func TestDokuWiki(t *testing.T) {
	t.Parallel()
	address, folder := testservers.DokuWiki(t, "testdata/dokuwiki.sh")
	wiki, _ := url.Parse("http://" + address + "/doku.php")
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
	submit := func(form string) string {
		resp, err := browser.Post(wiki.String(), "application/x-www-form-urlencoded", strings.NewReader(form))
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		page, _ := io.ReadAll(resp.Body)
		return string(page)
	}
	submit("id=start&do=login&u=admin&p=wend-test-password")
	editor := submit("id=start&do=edit")
	token := regexp.MustCompile(`name="sectok" value="(\w+)"`).FindStringSubmatch(editor)
	if token == nil {
		t.Fatalf("the wiki offers no editor:\n%s", editor)
	}
	edited := submit("id=start&do=export_raw") + "Edited."
	submit("id=start&do[save]=1&sectok=" + token[1] + "&wikitext=" + url.QueryEscape(edited))
	var cookies string
	for _, c := range jar.Cookies(wiki) {
		cookies += fmt.Sprintf("#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\t%s\t%s\n", c.Name, c.Value)
	}
	testservers.Write(t, folder, map[string]string{"cookies.txt": cookies})

	run := func(args ...string) []byte {
		cmd := exec.CommandContext(t.Context(), "wend", args...)
		cmd.Dir, cmd.Stderr = folder, os.Stderr
		out, _ := cmd.Output() // the output tells
		return out
	}
	var result check.Result
	report := run("check", "http://"+address+"/", "--offline", "--cookies", "cookies.txt", "--db", "wiki.db", "--max-pages", "1200", "--format", "json")
	if err := json.Unmarshal(report, &result); err != nil {
		t.Fatalf("%v: %s", err, report)
	}
	var got, want []string
	for _, p := range result.Problems {
		got = append(got, strings.ReplaceAll(fmt.Sprint(p.Verdict, " ", p.URL, " on ", len(p.Sources), " ", p.Sources[0].URL), wiki.String(), ""))
	}
	for _, topic := range []string{"birds", "ships", "rivers", "cheeses", "planets", "castles"} {
		want = append(want, fmt.Sprintf("broken ?id=%s:e1#nowhere on 1 ?id=%[1]s:start", topic), fmt.Sprintf("warning ?id=%s:lost on 1 ?id=%[1]s:start", topic))
	}
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("it found %q, and should find %q", got, want)
	}
	if s := result.Summary; s.Pending > 0 || s.Checked > 4*158 {
		t.Errorf("it drowned: %+v", s)
	}
	run("map", "wiki.db", "-o", "map.csv")
	places, _ := os.ReadFile(filepath.Join(folder, "map.csv"))
	if count := strings.Count(string(places), "\n") - 1; count < 158 || count > 165 {
		t.Errorf("the map has %d places, and the wiki 158 pages", count)
	}
	run("crawl", "http://"+address+"/", "--cookies", "cookies.txt", "--db", "live.db", "--warc", "wiki.warc.gz")
	run("crawl", "wiki.warc.gz", "--db", "replayed.db")
	compare(t, graph(t, "sqlite", filepath.Join(folder, "replayed.db")), graph(t, "sqlite", filepath.Join(folder, "live.db")))
	if submit("id=start&do=export_raw") != edited || !strings.Contains(submit("id=start"), "do=logout") {
		t.Error("the check has reverted the edit, or logged out")
	}
}
