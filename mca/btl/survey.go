package btl

import "cmp"

// Survey asks m about each peer. An answer is empty if m reaches the peer, and
// otherwise says why not. It is for the framework; components have no need of it.
func Survey(m Module, peers []Peer) []string {
	refusals := make([]string, len(peers))
	for i, p := range peers {
		if err := m.Reaches(p); err != nil {
			refusals[i] = cmp.Or(err.Error(), ErrUnreachable.Error())
		}
	}
	return refusals
}
