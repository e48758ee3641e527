// Package robots reads robots.txt files as RFC 9309 defines them, with the
// customary Crawl-delay and Sitemap lines.
package robots

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wend/wend/internal/text/ascii"
)

// MaxSize is how much of a file is read. RFC 9309 §2.5 asks for 500 KiB or more.
const MaxSize = 512 << 10

// Rules are what a file asks of one crawler. The zero value allows everything.
type Rules struct {
	Delay    time.Duration
	Sitemaps []string
	rules    []rule // in order of precedence
}

type rule struct {
	parts    []string // the pattern, split at each *
	anchored bool     // it ends in $
	length   int
	allow    bool
}

// Parse returns the rules for a product token: those of the groups that name
// it, or else of the groups for *. Lines that it does not understand are skipped.
func Parse(file []byte, token string) *Rules {
	if len(file) > MaxSize {
		// Half a rule would say something else than the whole.
		file = file[:bytes.LastIndexAny(file[:MaxSize], "\r\n")+1]
	}
	var named, general Rules
	var sitemaps []string
	var isNamed, isGeneral, everNamed, inRules bool
	text := strings.TrimPrefix(string(file), "\uFEFF")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, ok := strings.Cut(line, ":")
		if !ok {
			continue
		}
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.Trim(value, " \t")
		switch key {
		case "user-agent":
			if inRules {
				isNamed, isGeneral, inRules = false, false, false
			}
			isGeneral = isGeneral || value == "*" || strings.HasPrefix(value, "* ")
			isNamed = isNamed || token != "" && strings.EqualFold(Token(value), token)
			everNamed = everNamed || isNamed
		case "allow", "disallow", "crawl-delay":
			inRules = true
			if isNamed {
				named.add(key, value)
			}
			if isGeneral {
				general.add(key, value)
			}
		case "sitemap":
			sitemaps = append(sitemaps, value)
		}
	}
	r := &general
	if everNamed {
		r = &named
	}
	r.Sitemaps = sitemaps
	// §2.2.2: the longest match wins, and Allow wins a tie.
	precedence := func(r rule) int {
		if r.allow {
			return 2*r.length + 1
		}
		return 2 * r.length
	}
	slices.SortFunc(r.rules, func(a, b rule) int { return cmp.Compare(precedence(b), precedence(a)) })
	return r
}

// Token returns the product token that a User-Agent value begins with.
func Token(agent string) string {
	for i, c := range []byte(agent) {
		if !ascii.IsLetter(c) && c != '-' && c != '_' {
			return agent[:i]
		}
	}
	return agent
}

func (r *Rules) add(key, value string) {
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.Delay = max(r.Delay, time.Duration(min(seconds, 1e9)*float64(time.Second)))
		}
		return
	}
	if value == "" {
		return
	}
	pattern, anchored := strings.CutSuffix(value, "$")
	added := rule{parts: strings.Split(pattern, "*"), anchored: anchored, allow: key == "allow"}
	for i, part := range added.parts {
		added.parts[i] = canonical(part)
		added.length += len(added.parts[i]) + 1
	}
	if anchored {
		added.length++
	}
	r.rules = append(r.rules, added)
}

// Allows reports whether a request target, which is a path and any query, may
// be fetched.
func (r *Rules) Allows(target string) bool {
	if len(r.rules) == 0 || target == "/robots.txt" {
		return true
	}
	target = canonical(target)
	for i := range r.rules {
		if r.rules[i].matches(target) {
			return r.rules[i].allow
		}
	}
	return true
}

// matches takes each part at its earliest place, which needs no backtracking.
func (r *rule) matches(target string) bool {
	rest, ok := strings.CutPrefix(target, r.parts[0])
	last := len(r.parts) - 1
	for i := 1; ok && i <= last; i++ {
		if i == last && r.anchored {
			return strings.HasSuffix(rest, r.parts[i])
		}
		_, rest, ok = strings.Cut(rest, r.parts[i])
	}
	return ok && (!r.anchored || rest == "")
}

// canonical spells a path so that equal ones compare equal (§2.2.2). A literal
// * or $ is escaped, since that is how a pattern has to write it (§2.2.3).
func canonical(s string) string {
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		escape := c <= ' ' || c > '~' || strings.IndexByte("*$\"<>`{}|^'", c) >= 0
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
				escape = !ascii.IsLetter(c) && strings.IndexByte("0123456789-._~", c) < 0
			}
		}
		if escape {
			out = append(out, '%', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
