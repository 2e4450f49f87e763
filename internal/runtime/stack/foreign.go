package stack

import (
	"errors"
	"slices"

	"github.com/gomca/gomca/mca"
)

// foreigner is a peer of another job. It needs the engine locked.
type foreigner struct {
	router *router // whose btls serve it,
	member int     // as which of their ranks
	holds  int     // communicators that have it
	// connected is MPI's word: its death is as that of a rank of this job, and
	// Finalize waits for it.
	connected bool
}

// Hold notes a new communicator of those peers, which are connected from now on. It needs the engine locked.
func (st *Stack) Hold(peers []int32) {
	for _, peer := range peers {
		f := st.foreign[int(peer)]
		if f == nil {
			continue
		}
		f.holds++
		if !f.connected {
			f.connected = true
			st.Engine.Outlive(int(peer), false)
		}
	}
}

// Release undoes the count of Hold, and leaves the peers connected. It needs the engine locked.
func (st *Stack) Release(peers []int32) {
	for _, peer := range peers {
		if f := st.foreign[int(peer)]; f != nil {
			f.holds--
		}
	}
}

// Part disconnects those of a communicator's peers that no other one holds, and
// returns them. It needs the engine locked.
func (st *Stack) Part(peers []int32) (parted []int32) {
	for _, peer := range peers {
		if f := st.foreign[int(peer)]; f != nil && f.holds == 1 {
			f.connected = false
			st.Engine.Outlive(int(peer), true)
			parted = append(parted, peer)
		}
	}
	return parted
}

// IsConnected reports whether a peer is of this job, or connected to it and not gone. It needs the engine locked.
func (st *Stack) IsConnected(peer int) bool {
	return peer < st.Size || st.Needs(peer) && st.Engine.PeerErr(peer) == nil
}

// Needs reports whether a peer is of this job or connected to it, so that its loss is a failure. It needs the engine locked.
func (st *Stack) Needs(peer int) bool {
	f := st.foreign[peer]
	return peer < st.Size || f != nil && f.connected
}

// Connected lists the connected peers of other jobs. It needs the engine locked.
func (st *Stack) Connected() (peers []int32) {
	for peer := range st.foreign {
		if st.IsConnected(peer) {
			peers = append(peers, int32(peer))
		}
	}
	return peers
}

// HasForeigners reports whether there are links to other jobs. It needs the engine locked.
func (st *Stack) HasForeigners() bool { return len(st.foreign) > 0 }

var errLeft = errors.New("it is of another job, and has finalized")

// peerLeft lets go of a peer of another job that has closed its links in good order.
func (st *Stack) peerLeft(peer int) {
	if f := st.foreign[peer]; f != nil {
		f.connected = false
		st.Engine.Outlive(peer, true)
		st.Engine.FailPeer(peer, &mca.PeerLost{Rank: peer, Cause: errLeft})
	}
}

// Reap closes the btls that lead only to peers which are gone, and which no communicator has.
func (st *Stack) Reap() {
	for _, j := range st.takeUnused() {
		_ = j.close() // nobody is left to be harmed
	}
}

func (st *Stack) takeUnused() (unused []*joint) {
	st.Engine.Lock()
	defer st.Engine.Unlock()
	if len(st.joints) == 0 || st.Engine.Err() != nil {
		return nil
	}
	st.Net.CheckPeers()
	st.Engine.Turn() // which drops their links
	inUse := func(peer int) bool { return st.foreign[peer].holds > 0 || !st.Net.Endpoint(peer).Dropped() }
	st.joints = slices.DeleteFunc(st.joints, func(j *joint) bool {
		peers := j.served()
		if slices.ContainsFunc(peers, inUse) {
			return false
		}
		for _, peer := range peers {
			delete(st.foreign, peer)
		}
		unused = append(unused, j)
		return true
	})
	return unused
}
