package conform_test

import (
	"context"
	"runtime"
	"slices"

	"github.com/gomca/gomca/components/spml/direct"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
)

// carrying is a carrier over mapped segments, whose every request goes to post.
func carrying(name string, post func(c *carrier, r *spml.Request)) spml.Component {
	return spml.Component{Name: name, Relays: true, Open: func(env spml.Env) (spml.Module, error) {
		m, err := direct.Component.Open(env)
		return &carrier{Module: m, env: env, post: post}, err
	}}
}

type carrier struct {
	spml.Module
	env      spml.Env
	post     func(*carrier, *spml.Request)
	segments [][]byte
	held     []spml.Request
}

func (c *carrier) Start(ctx context.Context, job mca.Job) (spml.Access, error) {
	access, err := c.Module.Start(ctx, job)
	for _, file := range access.Segments {
		segment := c.env.Segment.Bytes
		if file != nil && err == nil {
			segment, err = shm.Map(file, 0, len(segment))
		}
		c.segments = append(c.segments, segment)
	}
	return spml.Access{Carrier: c}, err
}

func (c *carrier) NewContext() (spml.Context, error) { return new(*c), nil }

func (c *carrier) Post(r *spml.Request) {
	c.post(c, r)
	c.env.Engine.Complete(&r.Completion)
}

func (c *carrier) perform(r *spml.Request) { r.Perform(c.segments[r.Rank]) }

// holding keeps the puts of over a word until a request of the given kinds.
func holding(name string, copies bool, until ...spml.Op) spml.Component {
	return carrying(name, func(c *carrier, r *spml.Request) {
		if r.Op == spml.Put && len(r.Data) > 8 {
			c.held = append(c.held, *r)
			if copies {
				c.held[len(c.held)-1].Data = slices.Clone(r.Data)
			}
			return
		}
		for ; len(c.held) > 0 && slices.Contains(until, r.Op); c.held = c.held[1:] {
			c.perform(&c.held[0])
		}
		c.perform(r)
	})
}

var spmlFaults = []fault{
	{caughtBy: "integrity", evidence: "what a get from rank",
		component: carrying("short", func(c *carrier, r *spml.Request) {
			r.Data = r.Data[:min(len(r.Data), 4096)]
			c.perform(r)
		})},
	{caughtBy: "buffer reuse", alone: true, evidence: "cleared on completion",
		component: holding("borrows", false, spml.Fence, spml.Quiet)},
	{caughtBy: "atomics", alone: true, evidence: "the memory around offset",
		component: carrying("wide", func(c *carrier, r *spml.Request) {
			r.Atomic.Width = 8
			c.perform(r)
		})},
	{caughtBy: "order", alone: true, evidence: "whose flag has arrived",
		component: holding("unfenced", true, spml.Quiet)},
	{caughtBy: "quiet", alone: true, evidence: "through another context",
		component: holding("loud", true, spml.Fence, spml.Get)},
	{caughtBy: "contention", alone: true, evidence: "additions of 1 came to",
		component: carrying("divisible", func(c *carrier, r *spml.Request) {
			if r.Op == spml.Update {
				r.Atomic.Op, r.Atomic.Operand = spml.Swap, *shm.Word(c.segments[r.Rank], r.Offset)+1
				runtime.Gosched()
			}
			c.perform(r)
		})},
}
