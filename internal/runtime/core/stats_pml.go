package core

import (
	"os"

	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/record"
	"github.com/gomca/gomca/mca/pml"
)

// talliedPML counts the messages that a pml sends.
type talliedPML struct {
	pml.Module
	tally *Tally
}

// bounder is a pml that is too quick for a tally, and knows roughly what it has sent.
type bounder interface{ SentAtMost() (bytes int64) }

// tallyMessages counts them if that is wanted, or if nothing else could tell a user who looks at the job.
func (p *Process) tallyMessages() {
	p.wantsStats = os.Getenv(inquiry.StatsVar) != "" || record.Wanted().Calls || TrafficWanted.Load() || mpiparams.CountTraffic(p.Settings)
	if _, bounds := p.pml.(bounder); bounds && !p.wantsStats {
		return
	}
	p.pml = &talliedPML{p.pml, p.addTally(p.Stack.MessageTransport)}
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
