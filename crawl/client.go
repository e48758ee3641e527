package crawl

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/weburl"
)

// newClient returns the crawl's own client, with the settings of the user's.
func newClient(ctx context.Context, cfg *Config, r *policy.Rules) *fetch.Client {
	c := new(fetch.Client)
	if cfg.Client != nil {
		c = cfg.Client.Clone()
	}
	c.UserAgent, c.Login = r.UserAgent, r.Passwords.LoginWith(c.Login)
	if !r.AllowPrivate && cfg.Fetcher == nil {
		allow, open := c.Allow, openRanges(ctx, c, r)
		c.Allow = func(addr netip.Addr) bool { return open[guard.RangeOf(addr)].Load() && (allow == nil || allow(addr)) }
	}
	return c
}

// openRanges opens the ranges in which the hosts that the user named lie.
func openRanges(ctx context.Context, c *fetch.Client, r *policy.Rules) *[guard.LinkLocal + 1]atomic.Bool {
	named := slices.Concat(r.StartURLs, r.RemapTargets())
	names := map[string]bool{}
	for _, u := range named {
		if u.Host() == "" && u.Scheme() == "news" {
			server := strings.TrimSpace(cmp.Or(c.NewsServer, os.Getenv("NNTPSERVER")))
			if !strings.Contains(server, "://") {
				server = "news://" + server
			}
			u, _ = weburl.Parse(server)
		}
		if u.Hostname() != "" {
			names[u.Hostname()] = true
		}
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	var open [guard.LinkLocal + 1]atomic.Bool
	var lookups errgroup.Group
	lookups.SetLimit(32)
	for name := range names {
		lookups.Go(func() error {
			// A name that also has a public address could be a stranger's way in.
			if ranges := rangesOf(ctx, c, name); !slices.Contains(ranges, guard.Public) {
				for _, in := range ranges {
					open[in].Store(in != guard.LinkLocal)
				}
			}
			return nil
		})
	}
	_ = lookups.Wait() // a name that does not resolve opens nothing
	open[guard.Public].Store(true)
	return &open
}

func rangesOf(ctx context.Context, c *fetch.Client, hostname string) (ranges []guard.Range) {
	if in, ok := guard.LiteralRange(hostname); ok {
		return []guard.Range{in}
	}
	var addrs []netip.Addr
	if c.LookupHost != nil {
		addrs, _ = c.LookupHost(ctx, hostname)
	} else {
		addrs, _ = net.DefaultResolver.LookupNetIP(ctx, "ip", hostname)
	}
	for _, addr := range addrs {
		ranges = append(ranges, guard.RangeOf(addr))
	}
	return ranges
}
