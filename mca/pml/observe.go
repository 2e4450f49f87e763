package pml

import (
	"github.com/gomca/gomca/internal/queue"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/progress"
)

// Observe returns a module that leaves all work to m, and calls completed for each
// operation that m finishes, before the program learns of it. By then Status is
// final, and the buffer of a receive holds the message. A TrySend that succeeds is
// shown as a Send.
//
// The call is made with the engine locked, so it must not block. The request is
// valid during the call only.
func Observe(env Env, m Module, completed func(*Request)) Module {
	return &observer{Module: m, engine: env.Engine, completed: completed, posted: map[*Request]*observed{}}
}

type observer struct {
	Module
	engine    *progress.Engine
	completed func(*Request)
	posted    map[*Request]*observed
	spare     queue.Pool[observed]
	sent      Request // shows a TrySend, without an allocation
}

// observed is the copy of a request that the inner module works on. The original's
// completion has room for one listener only, which is whoever waits for it.
type observed struct {
	Request
	original *Request
	observer *observer
}

func (o *observer) TrySend(to Envelope, data []byte) bool {
	if !o.Module.TrySend(to, data) {
		return false
	}
	o.sent = Request{Completion: progress.Finished(), Op: Send, Envelope: to, Buffer: mca.Buffer{Bytes: data}}
	o.completed(&o.sent)
	o.sent.Buffer = mca.Buffer{}
	return true
}

func (o *observer) Post(r *Request) {
	c := o.spare.Get()
	*c = observed{Request: *r, original: r, observer: o}
	c.Completion = progress.Completion{Then: c}
	c.Persistent = false // the next request to use this copy may be any other
	o.posted[r] = c
	o.Module.Post(&c.Request)
}

func (o *observer) Cancel(r *Request) {
	if c := o.posted[r]; c != nil {
		o.Module.Cancel(&c.Request)
	}
}

// Completed shows the request to the observer, and then completes the original.
func (c *observed) Completed() {
	o, r := c.observer, c.original
	r.Status = c.Status
	r.Message = c.Message
	r.Completion.Err = c.Completion.Err
	delete(o.posted, r)
	o.completed(r)
	c.Buffer = mca.Buffer{}
	c.original = nil
	o.spare.Put(c)
	o.engine.Complete(&r.Completion)
}
