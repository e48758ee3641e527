package crawl

import (
	"context"
	"sync"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/visit"
	"github.com/wend/wend/weburl"
)

// callbacks calls a Config's functions, and ends the run when one fails.
type callbacks struct {
	config   *Config
	stopWork context.CancelFunc

	mu  sync.Mutex
	err error // the first failure
}

func (c *callbacks) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = err
	}
	c.stopWork()
}

func (c *callbacks) failure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// catch must be deferred.
func (c *callbacks) catch() {
	if value := recover(); value != nil {
		c.fail(visit.PanicError(value))
	}
}

// policyOptions returns functions that, after a panic, give the answer that leaves
// the URL queued. The next run asks about it again.
func (c *callbacks) policyOptions() policy.Options {
	cfg := c.config
	o := policy.Options{Documents: cfg.Documents}
	if cfg.Client != nil {
		o.HasLogin = loginTest(cfg.Client.Clone())
	}
	if input, ok := cfg.Fetcher.(*archive.Archive); ok {
		o.Archived = func(u weburl.URL) (answers, hasBody bool) { return input.Holds(u), input.HoldsBody(u) }
	}
	if cfg.Follow != nil {
		o.Follow = func(u weburl.URL) (follow bool) {
			defer c.catch()
			follow = true
			return cfg.Follow(u)
		}
	}
	if cfg.Vouch != nil {
		o.Vouch = func(url string) bool {
			defer c.catch()
			return cfg.Vouch(url)
		}
	}
	if cfg.SkipFile != nil {
		o.SkipFile = func(path string, dir bool) bool {
			defer c.catch()
			return cfg.SkipFile(path, dir)
		}
	}
	return o
}

func (c *callbacks) visitHooks() visit.Hooks {
	cfg := c.config
	return visit.Hooks{Fetcher: cfg.Fetcher, Renderer: cfg.Renderer, Download: cfg.Download, OnBody: cfg.OnBody, Refresh: cfg.Refresh, Fail: c.fail}
}

func (c *callbacks) onPage(p Page) {
	defer c.catch()
	c.config.OnPage(p)
}

func (c *callbacks) onProgress(p Progress) {
	defer c.catch()
	c.config.OnProgress(p)
}
