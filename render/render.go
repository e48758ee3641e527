// Package render lets a crawl read pages that need JavaScript, in the user's
// Chromium, Chrome, Edge or headless shell.
//
// Set crawl.Config.Renderer to a [Browser], and close it after the crawl. The
// browser makes no connections: the crawl's client answers each of its requests.
package render

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/wend/wend/internal/rendering"
)

// A Browser renders pages, a few at a time. The zero value is ready for use. Its
// process starts at first need, with a profile that is thrown away, and starts
// again if it dies. It is safe for concurrent use, and must not be copied.
type Browser struct {
	// Path names the program. The default is what [Find] finds.
	Path string
	// OnNoSandbox, if set, is called when the system does not let the browser's
	// sandbox run. Root never has one, and is not told.
	OnNoSandbox func()

	once    sync.Once
	permits chan struct{} // one for each tab that may be in use

	mu        sync.Mutex
	process   *process
	idle      []*tab
	noSandbox bool
	apps      apps
}

// Render is for package crawl.
func (b *Browser) Render(ctx context.Context, job *rendering.Job) (*rendering.View, error) {
	b.once.Do(func() { b.permits = make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), 4)) })
	select {
	case b.permits <- struct{}{}:
		defer func() { <-b.permits }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Another page may have killed the browser, so this one gets a second chance.
	for range 2 {
		t, err := b.take(job)
		if errors.Is(err, rendering.ErrUnavailable) {
			return nil, err
		} else if err != nil {
			continue
		}
		view := t.show(ctx, job, &b.apps)
		died := view.Fault != "" && !t.process.answers()
		b.release(t, view.Fault == "")
		if ctx.Err() != nil || !died {
			return view, ctx.Err()
		}
	}
	return &rendering.View{URL: job.URL, Fault: "the browser died while showing it"}, ctx.Err()
}

// take returns an idle tab, if possible one that runs the job's application, or a new one.
func (b *Browser) take(job *rendering.Job) (*tab, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process != nil && b.process.ctx.Err() != nil {
		b.stop()
	}
	if b.process == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	if len(b.idle) == 0 {
		t, err := b.process.newTab()
		if err != nil && !b.process.answers() {
			b.stop()
		}
		return t, err
	}
	i := max(slices.IndexFunc(b.idle, func(t *tab) bool { return t.app == job.App }), 0)
	t := b.idle[i]
	b.idle = slices.Delete(b.idle, i, i+1)
	return t, nil
}

func (b *Browser) start() error {
	path, err := Find(b.Path)
	if err != nil {
		return err
	}
	b.process, err = launch(path, b.noSandbox)
	if errors.Is(err, errSandbox) && !b.noSandbox {
		b.noSandbox = true
		if b.OnNoSandbox != nil {
			b.OnNoSandbox()
		}
		b.process, err = launch(path, true)
	}
	return err
}

func (b *Browser) release(t *tab, healthy bool) {
	if !healthy || t.isWorn() {
		t.close()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if t.process == b.process {
		b.idle = append(b.idle, t)
	}
}

func (b *Browser) stop() {
	b.process.stop()
	b.process, b.idle = nil, nil
}

// Close ends the browser's processes and removes its profile. The Browser can be used again.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process != nil {
		b.stop()
	}
}
