package ring

import (
	"sync/atomic"

	"github.com/gomca/gomca/mca/shm"
)

// Introduce shows the other members this process's identity. It also promises that
// this member writes long bodies with [shm.Fill].
func (g *Group) Introduce() {
	id, place := shm.Self(), g.identity(g.Slot())
	copy(place[8:], id[8:])
	shm.Publish(shm.Word(place, 0), *shm.Word(id[:], 0))
}

func (g *Group) identity(slot int) []byte {
	return g.mem[g.layout.control(slot)+identityOffset:][:len(shm.Identity{})]
}

// Introduced reports whether the peer has called Introduce, which 0.1.0 never does.
func (p *Peer) Introduced() bool {
	return atomic.LoadUint64(shm.Word(p.group.identity(p.slot), 0)) != 0
}

// Identity is that of a peer that has been introduced.
func (p *Peer) Identity() shm.Identity { return shm.Identity(p.group.identity(p.slot)) }
