package coll

import "github.com/gomca/gomca/internal/runtime/core"

// betweenGroups plans a collective of an intercommunicator.
func (s *schedule) betweenGroups(a *arguments) {
	local, remote := &s.comm.all, s.comm.remote
	switch {
	case s.kind.rooted() && a.root == core.ProcNull:
	case s.kind == Barrier:
		s.followWith(Barrier, nothing, nothing)
		if local.me == 0 {
			s.swap(remote[0], nil, remote[0], nil)
		}
		s.followWith(Bcast, nothing, nothing)
	case s.kind == Bcast && a.root == Root:
		s.send(remote[0], a.recv.buffer)
	case s.kind == Bcast:
		if local.me == 0 {
			s.receive(remote[a.root], a.recv.buffer)
			s.wait()
		}
		s.followWith(Bcast, nothing, a.recv.buffer)
	case s.kind == Reduce && a.root == Root:
		s.receive(remote[0], a.recv.buffer)
	case s.kind.reduces():
		s.reduceBetweenGroups(a)
	default:
		s.moveBetweenGroups(a)
	}
	s.wait()
}

func (s *schedule) reduceBetweenGroups(a *arguments) {
	local, remote, send := &s.comm.all, s.comm.remote, a.send.buffer.bytes
	var ours []byte
	if local.me == 0 {
		ours = s.scratch(len(send))
	}
	s.followWith(Reduce, plain(send), plain(ours))
	switch {
	case s.kind == Reduce && local.me == 0:
		s.send(remote[a.root], plain(ours))
	case s.kind == Allreduce:
		if local.me == 0 {
			s.swap(remote[0], ours, remote[0], a.recv.buffer.bytes)
		}
		s.followWith(Bcast, nothing, a.recv.buffer)
	case s.kind != Reduce && local.me == 0:
		theirs := a.send.blocks
		theirs.data = s.scratch(len(send))
		s.swap(remote[0], ours, remote[0], theirs.data)
		for rank := 1; rank < local.size(); rank++ {
			s.send(local.peers[rank], theirs.at(rank))
		}
		s.copy(a.recv.buffer, theirs.at(0))
	case s.kind != Reduce:
		s.receive(local.peers[0], a.recv.buffer)
	}
}

// moveBetweenGroups sends each block straight to its receiver.
func (s *schedule) moveBetweenGroups(a *arguments) {
	for rank, peer := range s.comm.remote {
		if s.kind.rooted() && a.root != Root && a.root != rank {
			continue
		}
		if a.send.shape != unused {
			s.send(peer, a.send.own(rank))
		}
		if a.recv.shape != unused {
			s.receive(peer, a.recv.own(rank))
		}
	}
}
