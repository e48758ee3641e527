package fetch

import "sync"

// maxMemoEntries bounds each kind of thing that a client learns from servers.
const maxMemoEntries = 4096

// A memo is a map that is safe for concurrent use, and that forgets an entry at
// random when it is full. A missing entry reads as the zero value.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
}

func (m *memo[K, V]) get(key K) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries[key]
}

// take is like get, and removes the entry.
func (m *memo[K, V]) take(key K) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	value := m.entries[key]
	delete(m.entries, key)
	return value
}

func (m *memo[K, V]) put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.store(key, value, maxMemoEntries)
}

// getOrPut returns the key's value, which is fresh if it had none. It is for
// large values, of which it keeps at most limit.
func (m *memo[K, V]) getOrPut(key K, fresh V, limit int) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, ok := m.entries[key]; ok {
		return value
	}
	m.store(key, fresh, limit)
	return fresh
}

func (m *memo[K, V]) store(key K, value V, limit int) {
	if m.entries == nil {
		m.entries = map[K]V{}
	}
	delete(m.entries, key)
	for other := range m.entries {
		if len(m.entries) < limit {
			break
		}
		delete(m.entries, other)
	}
	m.entries[key] = value
}
