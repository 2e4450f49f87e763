package ob1

import (
	"slices"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

var (
	_ pml.Resilient = (*module)(nil)
	_ pml.Growable  = (*module)(nil)
)

// AddPeers gives each the credit that a rank of the job has.
func (m *module) AddPeers(added []mca.Peer) error {
	for range added {
		m.peers = append(m.peers, peer{credit: m.creditShare})
	}
	return nil
}

// PeerFailed leaves the peer's eager messages to be received.
func (m *module) PeerFailed(rank int, cause error) {
	m.net.FailPeer(rank, cause)
	m.anyFailed = true
	m.peers[rank].err = cause
	for _, r := range slices.Concat(slices.Collect(m.posted.all), m.probes) {
		if int(r.Envelope.Peer) == rank && m.withdraw(r) {
			m.engine.Abandon(&r.Completion, cause)
		}
	}
}

// refuse fails a request that could only wait for a failed peer, and reports whether it has.
func (m *module) refuse(r *pml.Request) bool {
	if r.Envelope.Peer == pml.AnySource || r.Op == pml.RecvClaimed {
		return false
	}
	cause := m.peers[r.Envelope.Peer].err
	if cause == nil || !r.Op.Sends() && m.unexpected.find(r.Envelope) != nil {
		return false
	}
	m.engine.Abandon(&r.Completion, cause)
	return true
}
