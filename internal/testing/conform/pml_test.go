package conform_test

import (
	"slices"

	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca/pml"
)

// withPost is pml/ob1, with every request going through post.
func withPost(name string, post func(m *editingModule, r *pml.Request)) pml.Component {
	return pml.Component{Name: name, UsesBTL: true, Open: func(env pml.Env) (pml.Module, error) {
		m, err := ob1.Component.Open(env)
		return &editingModule{Module: m, env: env, post: post}, err
	}}
}

type editingModule struct {
	pml.Module
	env   pml.Env
	post  func(*editingModule, *pml.Request)
	held  *pml.Request
	sends int
}

func (*editingModule) TrySend(pml.Envelope, []byte) bool { return false }

func (m *editingModule) Post(r *pml.Request) {
	if r.Op.Sends() {
		m.sends++
	}
	m.post(m, r)
}

// withEdit changes each request before it is posted.
func withEdit(name string, edit func(r *pml.Request)) pml.Component {
	return withPost(name, func(m *editingModule, r *pml.Request) {
		edit(r)
		m.Module.Post(r)
	})
}

// withOp treats one operation as another.
func withOp(name string, from, to pml.Op) pml.Component {
	return withEdit(name, func(r *pml.Request) {
		if r.Op == from {
			r.Op = to
		}
	})
}

var pmlFaults = []fault{
	{caughtBy: "delivery", evidence: "tag 16,",
		component: withPost("drops", func(m *editingModule, r *pml.Request) {
			if r.Op.Sends() && m.sends == 17 {
				m.env.Engine.Complete(&r.Completion)
			} else {
				m.Module.Post(r)
			}
		})},
	{caughtBy: "order", evidence: "has the status",
		component: withPost("reorders", func(m *editingModule, r *pml.Request) {
			if r.Op.Sends() && m.sends == 3 {
				m.held = r
				return
			}
			m.Module.Post(r)
			if m.held != nil {
				m.Module.Post(m.held)
				m.held = nil
			}
		})},
	{caughtBy: "integrity", evidence: "byte 4096 of",
		component: withEdit("corrupts", func(r *pml.Request) {
			if r.Op.Sends() && len(r.Buffer.Bytes) > 4096 {
				r.Buffer.Bytes = slices.Clone(r.Buffer.Bytes)
				r.Buffer.Bytes[4096]++
			}
		})},
	{caughtBy: "delivery", broken: "no blocking", evidence: "Post has not returned",
		component: withEdit("hangs", func(*pml.Request) { select {} })},
	{caughtBy: "matching", alone: true, evidence: "has the status",
		component: withEdit("narrow", func(r *pml.Request) { r.Envelope.Context &= 0xff })},
	{caughtBy: "send modes", alone: true, evidence: "completed, although no receive was posted",
		component: withOp("hasty", pml.SendSync, pml.Send)},
	{caughtBy: "claim", alone: true, evidence: "has the status",
		component: withOp("peeks", pml.Claim, pml.Probe)},
	{caughtBy: "probe", alone: true, evidence: "completed, although nothing was sent",
		component: withOp("impatient", pml.Probe, pml.TryProbe)},
	{caughtBy: "truncation", alone: true, evidence: "the memory after a buffer",
		component: withEdit("overruns", func(r *pml.Request) {
			if b := r.Buffer.Bytes; r.Op == pml.Recv && len(b) == 100 {
				r.Buffer.Bytes = b[:cap(b)]
			}
		})},
}
