package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/cli/cookiefile"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/weburl"
)

// startingCookies returns the cookies of --cookies, and warns if none of them is
// of use for starts.
func (f *clientFlags) startingCookies(starts []weburl.URL, warnings io.Writer) ([]*http.Cookie, error) {
	if f.cookieFile == "" {
		return nil, nil
	}
	if f.noCookies {
		return nil, errors.New("--cookies cannot be combined with --no-cookies")
	}
	if err := f.readCookieFile(); err != nil {
		return nil, fmt.Errorf("--cookies: %w", err)
	}
	hosts := map[string]bool{}
	endpoints := map[clientEndpoint]bool{}
	for _, u := range starts {
		if graph.IsWeb(u) {
			hosts[u.Hostname()] = true
			endpoints[clientEndpointOf(u)] = true
		}
	}
	// Cookies know no ports, and of two with one name the later counts. So those
	// that wget saved for another port than a start's go first.
	var otherPorts, cookies []*http.Cookie
	for _, e := range f.cookieEntries {
		if e.Port != 0 && !endpoints[clientEndpoint{strings.TrimPrefix(e.Domain, "."), e.Port}] {
			otherPorts = append(otherPorts, &e.Cookie)
		} else {
			cookies = append(cookies, &e.Cookie)
		}
	}
	cookies = append(otherPorts, cookies...)
	if problem := whyNoCookies(cookies, slices.Sorted(maps.Keys(hosts))); problem != "" {
		fmt.Fprintf(warnings, "wend: warning: %s: %s\n", f.cookieFile, problem)
	}
	return cookies, nil
}

// readCookieFile reads the file only once, since it may be a pipe.
func (f *clientFlags) readCookieFile() error {
	if f.cookieEntries != nil {
		return nil
	}
	file, err := os.Open(f.cookieFile)
	if err != nil {
		return cannotRead(f.cookieFile, err)
	}
	defer file.Close()
	f.cookieEntries, err = cookiefile.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", f.cookieFile, pathCause(err))
	}
	return nil
}

// whyNoCookies says why none of cookies will be sent to any of hosts, or returns "".
func whyNoCookies(cookies []*http.Cookie, hosts []string) string {
	if len(hosts) == 0 || slices.ContainsFunc(hosts, (&fetch.Client{Cookies: cookies}).HasCookies) {
		return ""
	}
	var timeless fetch.Client
	domains := map[string]bool{}
	for _, c := range cookies {
		renewed := *c
		renewed.Expires = time.Time{}
		timeless.Cookies = append(timeless.Cookies, &renewed)
		domains[strings.TrimPrefix(c.Domain, ".")] = true
	}
	if i := slices.IndexFunc(hosts, timeless.HasCookies); i >= 0 {
		return fmt.Sprintf("the cookies for %s have expired; log in and export them again", hosts[i])
	}
	return fmt.Sprintf("no cookie is for %s; they are for %s", firstHosts(hosts), firstHosts(slices.Sorted(maps.Keys(domains))))
}

func firstHosts(hosts []string) string {
	const shown = 3
	if len(hosts) <= shown {
		return strings.Join(hosts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(hosts[:shown], ", "), len(hosts)-shown)
}
