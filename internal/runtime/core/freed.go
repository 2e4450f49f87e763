package core

import (
	"time"

	"github.com/gomca/gomca/mca/pml"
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

// finishFreedTasks waits for the collectives that were freed, in which other ranks
// may need this one.
func (p *Process) finishFreedTasks() error {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	var tasks unfinished
	for op := range p.freed {
		if op.comm == nil {
			tasks = append(tasks, op.handle())
		}
	}
	return p.Engine.WaitUntil(&tasks)
}

// askDelay spares the questions that would be answered by a message which is
// about to arrive. It only saves work.
const askDelay = 10 * time.Millisecond

// finishFreedReceives gives each freed receive its message, however long that
// takes, or learns from every rank that could have sent one that there is none.
// A freed send needs no wait, since its receiver holds up the next barrier.
func (p *Process) finishFreedReceives() error {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	var receives unfinished
	for op := range p.freed {
		if r := op.receiving(); r != nil && !r.Op.Sends() {
			receives = append(receives, r.handle())
		}
	}
	if len(receives) > 0 {
		if err := p.Engine.WaitAtMost(askDelay, receives.Met); err != nil {
			return err
		}
	}
	asked := map[*Comm]bool{}
	for _, r := range receives {
		if !ended(r) && r.op.Op == pml.Recv && !asked[r.op.comm] {
			asked[r.op.comm] = r.op.Envelope.Peer == AnySource
			p.monitor.askAll(r.op.counterparts())
		}
	}
	if err := p.monitor.awaitAnswers(); err != nil {
		return err
	}
	for _, r := range receives {
		if !ended(r) {
			r.op.cancel() // which fails if its message has begun to arrive
		}
	}
	return p.Engine.WaitUntil(&receives)
}

// unfinished is the condition that some operations have all ended.
type unfinished []Request

func (u *unfinished) Met() bool {
	for len(*u) > 0 && ended((*u)[0]) {
		*u = (*u)[1:]
	}
	return len(*u) == 0
}

// ended also holds once the operation has been reused.
func ended(r Request) bool { return r.op.generation != r.generation || r.op.Completion.Done() }
