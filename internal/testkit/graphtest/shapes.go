package graphtest

import (
	"fmt"
	"strings"

	"github.com/wend/wend/internal/atlas/graph"
)

// Section returns lines for [Parse]: a folder's index and pages, which link
// to it, to the next page, and to what else is given.
func Section(folder, title string, pages int, alsoTo ...string) []string {
	urls := make([]string, pages)
	for k := range urls {
		urls[k] = fmt.Sprintf("%sp%d.html", folder, k)
	}
	also := strings.Join(alsoTo, " ")
	lines := []string{fmt.Sprintf("%s; %s; %s %s", folder, title, strings.Join(urls, " "), also)}
	for k, url := range urls {
		lines = append(lines, fmt.Sprintf("%s; %s %d; %s %s %s", url, title, k, folder, urls[(k+1)%pages], also))
	}
	return lines
}

// Shapes returns small graphs of the kinds that are hard to make look right.
func Shapes() map[string]*graph.Graph {
	const site = "https://example.org/"
	join := func(parts ...[]string) *graph.Graph {
		var lines []string
		for _, part := range parts {
			lines = append(lines, part...)
		}
		return Parse(lines...)
	}
	var unlinked, chain, clique, all []string
	for k := range 40 {
		all = append(all, fmt.Sprint(site, k))
	}
	for k, url := range all {
		unlinked = append(unlinked, fmt.Sprintf("%s; Page %d", url, k))
		chain = append(chain, fmt.Sprintf("%s; Page %d; %s", url, k, all[min(k+1, len(all)-1)]))
		clique = append(clique, fmt.Sprintf("%s; Page %d; %s", url, k, strings.Join(all, " ")))
	}
	ftp := []string{"ftp://example.org/; ; ftp://example.org/fonts/ ftp://example.org/music/ ftp://example.org/papers/"}
	for _, folder := range []string{"fonts", "music", "papers"} {
		line := "ftp://example.org/" + folder + "/; ;"
		for k := range 30 {
			line += fmt.Sprintf(" ftp://example.org/%s/%d.zip", folder, k)
		}
		ftp = append(ftp, line)
	}
	hosts := join(Section("https://a.example/", "Apples", 20, "https://b.example/"),
		Section("https://b.example/", "Boats", 20, "https://c.example/"), Section("https://c.example/", "Clocks", 20, "https://a.example/"))
	for i, page := range hosts.Pages {
		if strings.HasSuffix(page.URL, "/") {
			hosts.Pages[i].Start = true
			hosts.Pages[i].Depth = 0
		}
	}
	return map[string]*graph.Graph{
		"one page":  Parse(site + "; Alone"),
		"two pages": join(Section(site, "Pair", 1)),
		"ten pages": join(Section(site, "Notes", 9)),
		"unlinked":  Parse(unlinked...),
		"chain":     Parse(chain...),
		"clique":    Parse(clique...),
		"islands":   join(Section(site+"a/", "Apples", 15), Section(site+"b/", "Boats", 12), Section(site+"c/", "Clocks", 5)),
		"hosts":     hosts,
		"ftp":       Parse(ftp...),
	}
}

// Hostile returns a site whose titles and URLs would run or break out if they
// were ever taken for markup, a template or a formula.
func Hostile() *graph.Graph {
	const site = "https://example.org/"
	return Parse(
		site+`; </title></h1><script>alert(1)</script>{{data}}; javascript:alert(2) data:text/html,<script>alert(3)</script> `+site+`a `+site+`b `+site+`c`,
		site+`a; <img src=x onerror=alert(4)>; `+site,
		site+"b; ]]></text>&amp\x00\x1b[2J\uffff\xff\u202e; "+site,
		site+`c; =HYPERLINK("x"); `+site,
		"javascript:alert(2); Scripted; "+site,
	)
}
