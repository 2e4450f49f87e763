package core

import (
	"time"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/spml"
)

// tally is what a rank has sent to each rank. The modules that keep one stand
// in front of the real ones only if the launcher has asked, so that other jobs
// pay nothing. It needs the lock.
type tally []inquiry.Traffic

func (t tally) add(rank, size int) {
	t[rank].Messages++
	t[rank].Bytes += int64(size)
}

func (t tally) sum(totals map[string]inquiry.Traffic, transport func(rank int) string) {
	for rank, sent := range t {
		if sent.Messages > 0 {
			name := transport(rank)
			totals[name] = inquiry.Traffic{Messages: totals[name].Messages + sent.Messages, Bytes: totals[name].Bytes + sent.Bytes}
		}
	}
}

type talliedPML struct {
	pml.Module
	tally
}

func (m *talliedPML) TrySend(to pml.Envelope, data []byte) bool {
	sent := m.Module.TrySend(to, data)
	if sent {
		m.add(int(to.Peer), len(data))
	}
	return sent
}

func (m *talliedPML) Post(r *pml.Request) {
	if r.Op.Sends() {
		m.add(int(r.Envelope.Peer), r.Buffer.Size())
	}
	m.Module.Post(r)
}

type talliedContext struct {
	spml.Context
	tally
}

func (c *talliedContext) Post(r *spml.Request) {
	switch r.Op {
	case spml.Put, spml.Get:
		c.add(r.Rank, len(r.Data))
	case spml.Update:
		c.add(r.Rank, int(r.Atomic.Width))
	}
	c.Context.Post(r)
}

// Tallied returns a context whose operations count in the job's statistics.
func (p *Process) Tallied(c spml.Context) spml.Context {
	if p.oneSided == nil {
		return c
	}
	return &talliedContext{c, p.oneSided}
}

func (p *Process) keepStats() {
	p.messages, p.oneSided = make(tally, p.Size()), make(tally, p.Size())
	p.pml = &talliedPML{p.pml, p.messages}
}

// stats needs the lock.
func (p *Process) stats() *inquiry.Answer {
	a := &inquiry.Answer{Traffic: map[string]inquiry.Traffic{}, Waited: p.Engine.Waited(), Lived: time.Since(p.began)}
	if since := p.finalizing.Load(); since != nil {
		a.Waited = min(a.Waited+time.Since(*since), a.Lived)
	}
	p.messages.sum(a.Traffic, p.Stack.MessageTransport)
	p.oneSided.sum(a.Traffic, p.Stack.OneSidedTransport)
	return a
}

// tellStats gives the launcher the final figures, if it has asked for them.
func (p *Process) tellStats() {
	if p.messages == nil {
		return
	}
	p.Engine.Lock()
	a := p.stats()
	p.Engine.Unlock()
	p.launcher.Tell(a.Encode())
}
