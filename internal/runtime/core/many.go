package core

import (
	"context"

	"github.com/gomca/gomca/internal/runtime/check"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/progress"
)

// The functions here find out which of some requests are ready: those whose Wait
// would return at once. They use up none, so the caller goes on to Wait, or to
// Peek. MPI's Waitany, Waitsome, Testany, Testsome and Testall are all built so.

// processOf returns nil if every request is ready without one.
func processOf[H Handle](handles []H) *Process {
	for _, h := range handles {
		if r := Request(h); r.engine() != nil {
			return r.op.process
		}
	}
	return nil
}

// appendReady adds the indices of ready requests, other than zero ones, as far as
// the capacity of indices allows. It reports whether any request is not zero.
func appendReady[H Handle](indices []int, handles []H) (_ []int, active bool) {
	for i, h := range handles {
		if r := Request(h); r.op != nil {
			active = true
			if len(indices) == cap(indices) {
				break
			}
			if r.ready() {
				indices = append(indices, i)
			}
		}
	}
	return indices, active
}

// PollSome stores the indices of ready requests, as many as fit, and returns
// their number. It passes over zero requests, and returns -1 if all are.
func PollSome[H Handle](handles []H, indices []int) int {
	n, _ := findSome(context.Background(), handles, indices, false)
	return n
}

// AwaitSome is a PollSome that waits until there is one, or until ctx ends.
func AwaitSome[H Handle](ctx context.Context, handles []H, indices []int) (int, error) {
	return findSome(ctx, handles, indices, true)
}

func findSome[H Handle](ctx context.Context, handles []H, indices []int, wait bool) (n int, err error) {
	p := processOf(handles)
	if p != nil {
		p.Engine.Lock()
		defer p.Engine.Unlock()
	}
	none := indices[:0:len(indices)]
	found, active := appendReady(none, handles)
	switch {
	case !active:
		return -1, nil
	case p == nil || len(found) == len(indices):
		return len(found), nil
	case len(found) > 0:
		p.Engine.Turn() // or requests that are always ready would starve the rest
	case wait:
		for err == nil && len(found) == 0 { // another goroutine may acknowledge the failure that ends a watch
			err = watchFor(ctx, p, handles, 1)
			found, _ = appendReady(none, handles)
		}
	default:
		p.Engine.Poll()
	}
	found, _ = appendReady(none, handles)
	if len(found) > 0 {
		return len(found), nil
	}
	return 0, err
}

func countUnready[H Handle](handles []H) (n int) {
	for _, h := range handles {
		if !Request(h).ready() {
			n++
		}
	}
	return n
}

// PollAll reports whether every request is ready.
func PollAll[H Handle](handles []H) bool {
	p := processOf(handles)
	if p == nil {
		return true
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	if countUnready(handles) == 0 {
		return true
	}
	p.Engine.Poll()
	return countUnready(handles) == 0
}

// AwaitAll waits until every request is ready, or until ctx ends.
func AwaitAll[H Handle](ctx context.Context, handles []H) error {
	p := processOf(handles)
	if p == nil {
		return nil
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	if countUnready(handles) == 0 {
		return nil
	}
	if err := watchFor(ctx, p, handles, len(handles)); countUnready(handles) > 0 {
		return err
	}
	return nil
}

// watch completes when enough of some operations have.
type watch struct {
	progress.Completion
	engine  *progress.Engine
	watched []*operation
	missing int
	endless bool   // no context can end the wait
	next    *watch // in a list of spares
}

// Completed counts one of the operations.
func (w *watch) Completed() {
	w.missing--
	if w.missing == 0 {
		w.engine.Complete(&w.Completion)
	}
}

// watchFor waits until that many more of the requests are ready, or all of them.
// Its error is that of ctx: the engine's failure makes every request ready.
func watchFor[H Handle](ctx context.Context, p *Process, handles []H, enough int) error {
	w := p.spareWatch
	if w == nil {
		w = new(watch)
	}
	p.spareWatch, *w = w.next, watch{engine: p.Engine, watched: w.watched[:0], endless: ctx.Done() == nil}
	for _, h := range handles {
		if r := Request(h); !r.ready() {
			r.op.awaited, r.op.Completion.Then = true, w
			w.watched = append(w.watched, r.op)
		}
	}
	w.missing = min(len(w.watched), enough)
	since := p.beginWait()
	var blocked *check.Wait
	if w.endless {
		blocked = p.block(w.missing, w.watched...)
	}
	reusable := w.wait(ctx)
	blocked.Unblock()
	if observe.On {
		w.noteWait(since)
	}
	for _, op := range w.watched {
		op.awaited, op.Completion.Then = false, nil
	}
	if reusable {
		w.next, p.spareWatch = p.spareWatch, w
	}
	return context.Cause(ctx)
}

const briefPolls = 64

// wait reports whether ctx has let go of the watch.
func (w *watch) wait(ctx context.Context) bool {
	// A prompt answer is cheaper than asking ctx to call back.
	for polls := 0; ctx.Done() != nil && polls < briefPolls && !w.Done() && !w.engine.Spinning(); polls++ {
		w.engine.Poll()
	}
	if w.Done() || ctx.Done() == nil {
		_ = w.engine.Wait(&w.Completion)
		return true
	}
	stop := context.AfterFunc(ctx, func() {
		w.engine.Lock()
		defer w.engine.Unlock()
		w.engine.Complete(&w.Completion)
	})
	_ = w.engine.Wait(&w.Completion)
	return stop()
}
