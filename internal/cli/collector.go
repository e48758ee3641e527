package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The garbage collector's default, to let the heap double, runs it constantly
// when the heap is small and wastes memory when it is large. Here the heap may
// grow by a fixed amount or by a third, whichever is more.
const (
	heapHeadroom = 24 << 20
	minGCPercent = 33
	// minimumHeap is what the runtime takes a smaller heap to be.
	minimumHeap = 4 << 20
)

// tuneGC sets the GC percentage again after each collection, unless GOGC is set.
func tuneGC() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*heapHeadroom/max(live[0].Value.Uint64(), minimumHeap)), minGCPercent))
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneGC() }, struct{}{})
}
