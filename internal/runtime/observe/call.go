// Package observe knows which call of the program each goroutine is in, and where
// the program has made it. Profiles, traces and checks all build on that.
//
// The entries of the library begin a call, and end it. Calls nest, and only the
// outermost counts. Until [Enable], a hook costs one load and a branch.
package observe

import (
	"context"
	"runtime/trace"
	"sync"
	"sync/atomic"
)

// On reports that calls are observed. Only [Enable] writes it.
var On bool

// Enable is for Init, before the program's first call.
func Enable() {
	if !On {
		On = true
	}
}

// Watcher is told of each outermost call, on the caller's goroutine and with the engine unlocked.
type Watcher interface {
	Begin(*Call)
	End(*Call)
}

var watcher atomic.Pointer[Watcher]

// Watch is an Enable that also gives w the calls, in place of any earlier watcher.
func Watch(w Watcher) {
	Enable()
	watcher.Store(&w)
}

// Call is the call that a goroutine is in. Each goroutine reuses one.
type Call struct {
	Site   *Site // nil on the library's own goroutines
	Thread int   // numbers the goroutines, or the threads of a C program, from 0
	Notes

	goroutine uintptr
	depth     int
	watcher   Watcher       // that has been told of the beginning
	region    *trace.Region // nil unless Go's execution tracer runs
}

var (
	byGoroutine sync.Map // of *Call. Go reuses goroutines, so it grows only to their greatest number.
	threads     atomic.Int32
	latest      atomic.Pointer[Call] // spares most programs the map
)

func own() *Call {
	g := goroutine()
	if c := latest.Load(); c != nil && c.goroutine == g {
		return c
	}
	found, known := byGoroutine.Load(g)
	if !known {
		found = &Call{goroutine: g, Thread: -1}
		byGoroutine.Store(g, found)
	}
	c := found.(*Call)
	latest.Store(c)
	return c
}

// Begin begins a call of a Go program, whose name and site it reads from the stack.
func Begin() *Call {
	if !On {
		return nil
	}
	return begin()
}

func begin() *Call {
	c := own()
	c.depth++
	if c.depth == 1 {
		c.start(siteOnStack())
	}
	return c
}

// BeginForeign begins a call of a C program. It needs On.
func BeginForeign(f Foreign) *Call {
	c := own()
	c.depth++
	if c.depth == 1 {
		c.start(foreignSite(f))
	}
	return c
}

func (c *Call) start(site *Site) {
	c.Site = site
	c.Notes = Notes{Waits: c.Waits[:0]}
	if site == nil {
		return
	}
	if c.Thread < 0 {
		c.Thread = int(threads.Add(1)) - 1
	}
	if trace.IsEnabled() {
		c.region = trace.StartRegion(context.Background(), site.Name)
	}
	if w := watcher.Load(); w != nil {
		c.watcher = *w
		c.watcher.Begin(c)
	}
}

// End ends what Begin has returned, which may be nil.
func (c *Call) End() {
	if c != nil {
		c.end()
	}
}

func (c *Call) end() {
	c.depth--
	if c.depth > 0 {
		return
	}
	if c.region != nil {
		c.region.End()
		c.region = nil
	}
	c.Report()
}

// Report tells the watcher of the call's end before it has come, for the last call of a rank.
func (c *Call) Report() {
	if c != nil && c.watcher != nil {
		c.watcher.End(c)
		c.watcher = nil
	}
}

// Current returns the program's call that this goroutine is in, or nil.
func Current() *Call {
	if !On {
		return nil
	}
	return current()
}

func current() *Call {
	if c := own(); c.depth > 0 && c.Site != nil {
		return c
	}
	return nil
}

// Here returns the site of the program's call that this goroutine is in, or nil. It needs On.
func Here() *Site {
	if c := own(); c.depth > 0 {
		return c.Site
	}
	return siteOnStack()
}
