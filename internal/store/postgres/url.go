package postgres

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const mask = "xxxxx"

// plainURL matches the URLs in which it is certain where a password ends: any
// "@" is the first one and comes before the host, or is in a parameter's value.
var plainURL = regexp.MustCompile(`(?s)^[a-z]+://(?:([^@/:?]*)(:[^@/]*)?@)?(?:[^@]*|` + hostsPattern + `[^@?]*\?[a-z_]+=.*)$`)

// hostsPattern matches hosts and ports, and the slash after them.
const hostsPattern = `(?:\[[^@/]*\]|[^@/:?]|:\d*,)*(?::\d*)?/`

// Mask returns a connection URL without its passwords. Where the URL is
// malformed, it hides whatever might be one.
func Mask(name string) string {
	scheme, rest, _ := strings.Cut(name, "://")
	at := strings.LastIndexByte(rest, '@')
	if !isPlain(name) {
		user := rest[:strings.IndexAny(rest, ":?@")]
		if strings.Contains(rest[:at], "=") {
			return scheme + "://" + user + ":" + mask
		}
		return scheme + "://" + user + ":" + mask + "@" + maskParameters(rest[at+1:])
	}
	if m := plainURL.FindStringSubmatch(name); m[2] != "" {
		return scheme + "://" + m[1] + ":" + mask + maskParameters(rest[len(m[1])+len(m[2]):])
	}
	return scheme + "://" + maskParameters(rest)
}

func isPlain(name string) bool {
	m := plainURL.FindStringSubmatch(name)
	// In host:5432?password=a@b the driver would take b for the host.
	return m != nil && (!strings.Contains(m[2], "?") || !strings.Contains(m[2], "password="))
}

func maskParameters(rest string) string {
	front, query, found := strings.Cut(rest, "?")
	if !found {
		return rest
	}
	var kept []string
	secret := false
	for pair := range strings.SplitSeq(query, "&") {
		key, _, hasValue := strings.Cut(pair, "=")
		if secret && !hasValue {
			continue // more of a password that holds an "&"
		}
		decoded, _ := url.PathUnescape(key)
		decoded = strings.ToLower(decoded)
		secret = hasValue && (strings.Contains(decoded, "password") || strings.Contains(decoded, "secret"))
		if secret {
			pair = key + "=" + mask
		}
		kept = append(kept, pair)
	}
	return front + "?" + strings.Join(kept, "&")
}

var errUnescaped = errors.New("in a user name or password, write @ as %40, / as %2F, & as %26, % as %25 and a space as %20")

// parseURL reads a connection URL, and the PG* variables for what it leaves
// out. Its errors hold no part of a password.
func parseURL(name string) (*pgx.ConnConfig, error) {
	if !isPlain(name) {
		return nil, errUnescaped
	}
	config, err := pgx.ParseConfig(name)
	if err != nil {
		if _, err := pgx.ParseConfig(Mask(name)); err != nil {
			return nil, err
		}
		return nil, errUnescaped
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "wend"
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	return config, nil
}
