package oshmem

import (
	"github.com/gomca/gomca/mca/spml"
)

// maxUnfinished bounds a context's non-blocking operations, and so the memory
// that they take here and at their targets.
const maxUnfinished = 4096

// operation is a request that goes to the carrier. It is pooled.
type operation struct {
	spml.Request
	scratch []byte
	// As a condition, an operation waits until its context has retired so many.
	context *Context
	until   uint64
}

// Mode says whether a call waits for its operation.
type Mode bool

const (
	// Blocking returns when a source may be reused, or a destination is filled.
	Blocking Mode = true
	// NonBlocking leaves the buffer in use until the next Quiet.
	NonBlocking Mode = false
)

// carry gives a request to the carrier.
func (c *Context) carry(r *spml.Request, mode Mode) error {
	w := c.world
	w.engine.Lock()
	op := w.operations.Get()
	op.Request = *r
	err := c.post(op, mode)
	w.engine.Unlock()
	return err
}

// carryCopy is a blocking carry that keeps data off Go's heap.
func (c *Context) carryCopy(r *spml.Request, data []byte) error {
	w := c.world
	w.engine.Lock()
	defer w.engine.Unlock()
	op := w.operations.Get()
	op.scratch = append(op.scratch[:0], data...)
	op.Request = spml.Request{Op: r.Op, Rank: r.Rank, Offset: r.Offset, Atomic: r.Atomic}
	op.Data = op.scratch
	err := c.post(op, Blocking)
	if err == nil && r.Op != spml.Put {
		copy(data, op.scratch) // nobody can have taken op from the pool, since the lock is held
	}
	return err
}

// post needs the lock. After a failure the carrier may still hold op, so it is
// not reused.
func (c *Context) post(op *operation, mode Mode) error {
	w := c.world
	if err := w.process.Err(); err != nil {
		return err
	}
	c.carrier.Post(&op.Request)
	if mode == NonBlocking && !op.Completion.Done() {
		if c.unfinished.Push(op); c.unfinished.Len() < maxUnfinished {
			return nil
		}
		return c.finish(maxUnfinished / 2)
	}
	if err := w.engine.Wait(&op.Completion); err != nil {
		return err
	}
	w.release(op)
	return nil
}

func (w *World) release(op *operation) {
	op.Data = nil
	w.operations.Put(op)
}

// finish waits for the oldest n non-blocking operations. It needs the lock.
func (c *Context) finish(n int) error {
	if n == 0 {
		return nil
	}
	op := c.world.operations.Get()
	op.context, op.until = c, c.retired+uint64(n)
	err := c.world.engine.WaitUntil(op)
	c.world.release(op)
	return err
}

// Met retires what has completed.
func (op *operation) Met() bool {
	c := op.context
	for c.retired < op.until && (*c.unfinished.Front()).Completion.Done() {
		c.world.release(c.unfinished.Pop())
		c.retired++
	}
	return c.retired >= op.until
}

// finishAll waits for the non-blocking operations that have begun.
func (c *Context) finishAll() error {
	c.world.engine.Lock()
	defer c.world.engine.Unlock()
	return c.finish(c.unfinished.Len())
}

// settle is a fence or a quiet, which covers only what has completed.
func (c *Context) settle(kind spml.Op) error {
	w := c.world
	w.engine.Lock()
	defer w.engine.Unlock()
	if err := c.finish(c.unfinished.Len()); err != nil {
		return err
	}
	op := w.operations.Get()
	op.Request = spml.Request{Op: kind}
	return c.post(op, Blocking)
}
