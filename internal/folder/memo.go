package folder

import (
	"strings"
	"sync"
)

// A memo remembers what the disk has said. Every link asks one, and a sync.Map
// would take a tenth of a folder's crawl.
type memo[V any] struct {
	mu      sync.RWMutex
	answers map[string]V
}

func (m *memo[V]) get(key string, find func() V) V {
	m.mu.RLock()
	answer, known := m.answers[key]
	m.mu.RUnlock()
	if known {
		return answer
	}
	answer = find()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil {
		m.answers = map[string]V{}
	}
	m.answers[strings.Clone(key)] = answer // the key may be part of a whole document
	return answer
}
