package progress

// peerFailures is what an engine knows of peers that are down. As a source it
// tells the listeners at the next poll, so that none is called from within the
// send or the receive that found the failure.
type peerFailures struct {
	engine    *Engine
	survives  bool
	outlived  map[int]bool // peers that it survives in any case
	causes    map[int]error
	untold    []int
	listeners []func(peer int, cause error)
}

// FailPeer reports that a peer has died, or cannot be reached. That fails the
// engine, unless it has been told to [Engine.SurvivePeers]. The first cause stands.
func (e *Engine) FailPeer(peer int, cause error) {
	f := &e.peers
	if f.causes[peer] != nil {
		return
	}
	if !f.survives && !f.outlived[peer] {
		e.Fail(cause)
		return
	}
	if f.causes == nil {
		f.engine = e
		f.causes = map[int]error{}
	}
	f.causes[peer] = cause
	f.untold = append(f.untold, peer)
	if len(f.untold) == 1 {
		e.Add(f)
	}
}

// SurvivePeers sets whether the engine runs on when a peer fails. It is for the
// owner of the engine, who sees to it that every operation which needs that peer ends.
func (e *Engine) SurvivePeers(survive bool) { e.peers.survives = survive }

// Outlive is SurvivePeers for one peer, with which no transfer is under way.
func (e *Engine) Outlive(peer int, outlive bool) {
	if e.peers.outlived == nil {
		e.peers.outlived = map[int]bool{}
	}
	e.peers.outlived[peer] = outlive
}

// Outlives returns what Outlive has set.
func (e *Engine) Outlives(peer int) bool { return e.peers.outlived[peer] }

// SurvivesPeers returns what SurvivePeers has set.
func (e *Engine) SurvivesPeers() bool { return e.peers.survives }

// OnPeerFailure has f told, once, of each peer that fails from now on while the
// engine runs on. It is called from inside a poll, in the order of these calls.
func (e *Engine) OnPeerFailure(f func(peer int, cause error)) {
	e.peers.listeners = append(e.peers.listeners, f)
}

// PeerErr is the cause that was given to FailPeer, or nil.
func (e *Engine) PeerErr(peer int) error { return e.peers.causes[peer] }

func (f *peerFailures) Poll() int {
	told := 0
	for ; told < len(f.untold); told++ { // a listener may add to them
		peer := f.untold[told]
		for _, listener := range f.listeners {
			listener(peer, f.causes[peer])
		}
	}
	f.untold = nil
	f.engine.Remove(f)
	return told
}

func (*peerFailures) Arm() bool { return false }

func (*peerFailures) Disarm() {}
