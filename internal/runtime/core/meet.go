package core

import (
	"slices"

	"github.com/gomca/gomca/mca/pml"
)

const (
	// meetContext is one of the communicator of a rank alone, so no other rank sends there otherwise.
	meetContext = 6
	// meetFanOut is how many children a rank has in the tree of a meeting.
	meetFanOut = 8
)

// meet is a barrier over the ranks' own links, for a launcher whose barrier gives up
// on a rank that is late. Ranks may come to Finalize hours apart.
func (p *Process) meet() error {
	if !p.launcher.place.TimesOut {
		return nil
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	var parent, children []int
	if p.Rank() > 0 {
		parent = append(parent, (p.Rank()-1)/meetFanOut)
	}
	for child := meetFanOut*p.Rank() + 1; child < p.Size() && len(children) < meetFanOut; child++ {
		children = append(children, child)
	}
	for _, request := range slices.Concat(
		signals(pml.Recv, children), signals(pml.Send, parent), // all have come
		signals(pml.Recv, parent), signals(pml.Send, children), // all may go on
	) {
		if err := p.runOwn(request); err != nil {
			return err
		}
	}
	return nil
}

// signals returns a request for an empty message with each peer.
func signals(op pml.Op, peers []int) (requests []*pml.Request) {
	for _, peer := range peers {
		requests = append(requests, &pml.Request{Op: op, Envelope: pml.Envelope{Context: meetContext, Peer: int32(peer)}})
	}
	return requests
}
