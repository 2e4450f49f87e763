package mux

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
)

// A message begins with its kind and its link: who dialled it, from the sender's
// side, its lane, and its number among those that the same rank dialled.
//
//	0 kind | 1 side + 2*lane | 2 number (16 bits) | 4 ...
const headSize = 4

const (
	kindFrame  = iota // a frame's header and body follow
	kindOpen          // the first message of a link; a proof follows
	kindCredit        // 32 bits of credit follow
	kindEnd           // the sender has closed its port
	kindEndSeen
)

// The sides that dial a link.
const (
	theirs = iota
	ours
)

// control is a message other than a frame.
type control struct {
	port  *port
	kind  uint8
	value uint32
}

// tell sends nothing to a port that has closed, whose rank may be gone.
func (m *module) tell(p *port, kind uint8, value int) {
	if p.ended {
		return
	}
	if n := (control{p, kind, uint32(value)}); m.controls.Len() > 0 || !m.trySend(n) {
		m.controls.Push(n)
	}
}

func (m *module) trySend(n control) bool {
	p := n.port
	if m.err != nil || p.peer.gone() || p.peer.endedAll() {
		return true
	}
	if n.kind == kindOpen {
		p.opening = !p.send(kindOpen, p.head[:headSize], m.proof(m.rank, p.peer.Rank, p.head[:]))
		return !p.opening
	}
	return p.send(n.kind, binary.LittleEndian.AppendUint32(p.head[:headSize], n.value), nil)
}

// proof shows that the dialler of the link that head names knows the job's secret.
func (m *module) proof(from, to int, head []byte) []byte {
	mac := hmac.New(sha256.New, m.secret)
	fmt.Fprintf(mac, "link %x from rank %d to rank %d", head[1:headSize], from, to)
	return mac.Sum(nil)
}

func (p *peer) gone() bool { return p.left || p.err != nil }

// endedAll reports that the rank has closed every link to us.
func (p *peer) endedAll() bool {
	open := func(link *port) bool { return link == nil || !link.ended }
	return !slices.ContainsFunc(p.links[ours], open) && !slices.ContainsFunc(p.links[theirs], open)
}

// port finds or makes a link's port.
func (m *module) port(rank, side, number int, lane btl.Lane) *port {
	links := &m.peers[rank].links[side]
	for len(*links) <= number {
		*links = append(*links, nil)
	}
	if (*links)[number] == nil {
		p := &port{m: m, peer: &m.peers[rank], lane: lane, credit: window}
		p.head[1] = uint8(side) + 2*uint8(lane)
		binary.LittleEndian.PutUint16(p.head[2:], uint16(number))
		(*links)[number] = p
		m.ports = append(m.ports, p)
		if side == theirs {
			_ = m.watch(rank) // what it sent before it left is still to be read
			m.arrivals.Push(p)
			signal(m.acceptWake)
		}
	}
	return (*links)[number]
}

func (m *module) Receive(rank int, message []byte) {
	if len(message) < headSize+4 || message[0] > kindEndSeen || message[0] == kindFrame && len(message) < headSize+btl.HeaderSize {
		m.Lost(rank, errkey.BadFrame.Errorf("a message of %d bytes belongs to no link", len(message)))
		return
	}
	side, number := int(message[1]&1^1), int(binary.LittleEndian.Uint16(message[2:]))
	links := m.peers[rank].links[side]
	known := number < len(links) && links[number] != nil
	if !known && (message[0] != kindOpen || !hmac.Equal(message[headSize:], m.proof(rank, m.rank, message))) {
		return // from outside the job
	}
	p := m.port(rank, side, number, btl.Lane(message[1]/2))
	switch rest := message[headSize:]; message[0] {
	case kindFrame:
		if !p.closed {
			p.inbox = append(binary.LittleEndian.AppendUint32(p.inbox, uint32(len(rest))), rest...)
		}
	case kindCredit:
		p.credit += int(binary.LittleEndian.Uint32(rest))
	case kindEnd:
		if !p.closed { // or our own end serves as the answer
			m.tell(p, kindEndSeen, 0)
		}
		// The rank may leave without our answer, and from another host it does so unseen.
		p.ended = true
		if p.peer.endedAll() {
			m.transport.Forget(rank)
		}
	case kindEndSeen:
		p.endSeen = true
	}
}
