package core

import (
	"maps"
	"time"

	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
)

// Free uses up the request without waiting. The operation goes on, and its
// outcome is lost.
func (r Request) Free() error {
	engine := r.engine()
	if engine == nil {
		return nil
	}
	engine.Lock()
	defer engine.Unlock()
	if err := r.misuse(); err != nil {
		return err
	}
	if r.op.Completion.Done() {
		r.op.release()
	} else {
		r.op.awaited, r.op.Completion.Then = true, r.op
		r.op.process.freed[r.op] = true
	}
	return nil
}

// Completed releases an operation whose request has been freed.
func (op *operation) Completed() {
	op.awaited = false
	delete(op.process.freed, op)
	op.release()
}

// arrivalTime is how long a message that has been sent may take to reach a freed
// receive, before Finalize takes it that there is none.
const arrivalTime = 2 * time.Second

// finishFreed gives the operations that were freed their time, once every rank
// has begun all of its own.
func (p *Process) finishFreed() error {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	finished := progress.When(func() bool { return len(p.freed) == 0 })
	if err := p.Engine.WaitAtMost(arrivalTime, finished); err != nil {
		return err
	}
	// Only a receive can be told from one that will never end. A send that has been
	// matched needs no wait here, since its receiver holds up the last barrier.
	maps.DeleteFunc(p.freed, func(op *operation, _ bool) bool { return op.Op != pml.Recv })
	for op := range p.freed {
		op.cancel()
	}
	return p.Engine.WaitUntil(finished)
}
