// Package parallel runs loops on all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Chunks calls work for consecutive ranges of the given size that cover 0 to n,
// and waits for all calls. The ranges do not depend on the number of cores, so
// neither does the result of work that writes only to its own range.
func Chunks(n, size int, work func(from, to int)) {
	var next atomic.Int64
	drain := func() {
		for {
			from := int(next.Add(1)-1) * size
			if from >= n {
				return
			}
			work(from, min(from+size, n))
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+size-1)/size) - 1 {
		workers.Go(drain)
	}
	drain()
	workers.Wait()
}

// Each calls work for every number from 0 to n-1, and waits for all calls.
func Each(n int, work func(i int)) {
	Chunks(n, 1, func(i, _ int) { work(i) })
}
