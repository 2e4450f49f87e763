package core

import "github.com/gomca/gomca/mca/pml"

// talliedPML counts the messages that a pml sends.
type talliedPML struct {
	pml.Module
	tally *Tally
}

func (p *Process) keepStats() {
	p.wantsStats = true
	p.pml = &talliedPML{p.pml, p.NewTally(p.Stack.MessageTransport)}
}

func (m *talliedPML) TrySend(to pml.Envelope, data []byte) bool {
	sent := m.Module.TrySend(to, data)
	if sent {
		m.tally.Add(int(to.Peer), len(data))
	}
	return sent
}

func (m *talliedPML) Post(r *pml.Request) {
	if r.Op.Sends() {
		m.tally.Add(int(r.Envelope.Peer), r.Buffer.Size())
	}
	m.Module.Post(r)
}
