package ob1

import (
	"fmt"
	"slices"

	"github.com/gomca/gomca/mca/pml"
)

// probe begins a Probe, a TryProbe or a TryClaim.
func (m *module) probe(r *pml.Request) {
	msg := m.unexpected.find(r.Envelope)
	switch {
	case msg == nil && r.Op == pml.Probe:
		m.probes = append(m.probes, r)
	case msg == nil:
		m.engine.Complete(&r.Completion)
	case r.Op == pml.TryClaim:
		m.unexpected.remove(msg)
		m.matchHeld(r, msg)
	default:
		r.Status = msg.status()
		m.engine.Complete(&r.Completion)
	}
}

func (m *module) answerProbes(a *arrival) {
	m.probes = slices.DeleteFunc(m.probes, func(r *pml.Request) bool {
		if !r.Envelope.Matches(a.envelope) {
			return false
		}
		r.Status = a.status()
		m.engine.Complete(&r.Completion)
		return true
	})
}

func (m *module) dropProbe(r *pml.Request) bool {
	i := slices.Index(m.probes, r)
	if i >= 0 {
		m.probes = slices.Delete(m.probes, i, i+1)
	}
	return i >= 0
}

func (m *module) receiveClaimed(r *pml.Request) {
	place := m.claimed.Get(r.Message)
	if place == nil {
		m.engine.Fail(fmt.Errorf("pml/ob1: message %d has not been claimed", r.Message))
		return
	}
	msg := *place
	m.claimed.Delete(r.Message)
	m.matchHeld(r, msg)
}
