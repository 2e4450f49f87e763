package comm

import (
	"sync"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
)

// idupQueue has the pending duplications of one communicator, which run one
// after another. Every rank begins them in the same order, so none waits for a
// later one. Run at once, each would have to outbid all the others for a slot.
type idupQueue struct {
	sync.Mutex
	pending []idup // the first is running
}

type idup struct {
	agreement *agreement
	deliver   func(*Comm)
	task      core.Task
}

// Idup begins a Dup. If that succeeds, another goroutine calls deliver before
// the request completes.
func (c *Comm) Idup(deliver func(*Comm)) core.Request {
	defer observe.Begin().End()
	if err := c.Check(); err != nil {
		return core.Failed(err)
	}
	c.process.Engine.Lock()
	task := c.process.NewTask()
	request := task.Request()
	c.process.Engine.Unlock()

	c.idups.Lock()
	defer c.idups.Unlock()
	c.idups.pending = append(c.idups.pending, idup{c.agreeLater("Idup"), deliver, task})
	if len(c.idups.pending) == 1 {
		go c.runIdups(c.idups.pending[0])
	}
	return request
}

func (c *Comm) runIdups(next idup) {
	for more := true; more; next, more = c.idups.advance() {
		dup, err := next.agreement.create(c.planned)
		if err == nil {
			next.deliver(dup)
		}
		c.process.Engine.Lock()
		next.task.End(err)
		c.process.Engine.Unlock()
	}
}

// advance drops the duplication that has ended, and returns the next.
func (q *idupQueue) advance() (next idup, found bool) {
	q.Lock()
	defer q.Unlock()
	q.pending[0] = idup{}
	q.pending = q.pending[1:]
	if len(q.pending) == 0 {
		return idup{}, false
	}
	return q.pending[0], true
}
