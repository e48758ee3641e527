package visit

import (
	"context"
	"sync"
)

const (
	maxCacheBytes = 64 << 20
	// entryBytes is what an entry is taken to cost besides its value.
	entryBytes = 1 << 10
)

// A cache makes each value once, however many visits want it at a time. When it is
// full it starts afresh. The zero value is empty.
type cache[V any] struct {
	mu      sync.Mutex
	entries map[string]*cacheEntry[V]
	bytes   int
}

type cacheEntry[V any] struct {
	ready chan struct{}
	value V
	kept  bool
}

// get returns the value for a key. Create also gives its size, or -1 if it must not
// be kept. It is called even once ctx has ended, and should then return at once.
func (c *cache[V]) get(ctx context.Context, key string, create func() (V, int)) V {
	for {
		e, isNew := c.entry(key)
		if isNew {
			size := -1
			defer func() { c.finish(key, e, size) }()
			e.value, size = create()
			return e.value
		}
		select {
		case <-e.ready:
			if e.kept {
				return e.value
			}
		case <-ctx.Done():
			value, _ := create()
			return value
		}
	}
}

func (c *cache[V]) entry(key string) (e *cacheEntry[V], isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		return e, false
	}
	if c.entries == nil || c.bytes > maxCacheBytes {
		c.entries, c.bytes = map[string]*cacheEntry[V]{}, 0
	}
	c.entries[key] = &cacheEntry[V]{ready: make(chan struct{})}
	return c.entries[key], true
}

func (c *cache[V]) finish(key string, e *cacheEntry[V], size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.kept, c.bytes = size >= 0, c.bytes+size+entryBytes
	if !e.kept && c.entries[key] == e {
		delete(c.entries, key)
	}
	close(e.ready)
}
