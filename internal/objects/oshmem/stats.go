package oshmem

import (
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca/spml"
)

// tallied returns a context whose operations count in the job's statistics.
func (w *World) tallied(c spml.Context) spml.Context {
	if w.tally == nil {
		return c
	}
	return &talliedContext{c, w.tally}
}

type talliedContext struct {
	spml.Context
	tally *core.Tally
}

func (c *talliedContext) Post(r *spml.Request) {
	switch r.Op {
	case spml.Put, spml.Get:
		c.tally.Add(r.Rank, len(r.Data))
	case spml.Update:
		c.tally.Add(r.Rank, int(r.Atomic.Width))
	}
	c.Context.Post(r)
}
