package ring

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca/progress"
)

// CheckMembers looks whether any member has died. Only a few of the others are
// woken by a death, so a group that outlives one must call this now and then.
func (g *Group) CheckMembers() {
	if g.mem == nil {
		return
	}
	bells := make([]unix.PollFd, len(g.peers))
	for slot, p := range g.peers {
		bells[slot].Fd = int32(p.bell)
	}
	_, _ = unix.Poll(bells, 0) // the next check makes up for an interrupted one
	for slot, p := range g.peers {
		if bells[slot].Revents&unix.POLLHUP != 0 && !p.dropped {
			p.hungUp(progress.Hangup)
		}
	}
}

// Drop delivers what a failed peer has sent, and then reads from it no more. The
// chunks that it held are free again. Do not call it from a Receiver, nor send to
// the peer afterwards.
func (p *Peer) Drop() {
	for end := p.tail + uint64(len(p.in)); p.tail <= end && p.ready(); {
		if p.read() == 0 {
			break
		}
	}
	g := p.group
	isPeer := func(other *Peer) bool { return other == p }
	p.dropped = true
	p.polled = true // so that an announcement does not bring it back
	g.polled = slices.DeleteFunc(g.polled, isPeer)
	g.pool.borrowers = slices.DeleteFunc(g.pool.borrowers, isPeer)
	for _, l := range p.loans {
		g.pool.free = append(g.pool.free, l.chunk)
	}
	p.loans = p.loans[:0]
}
