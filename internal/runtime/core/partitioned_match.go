package core

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// pair matches the partitioned transfers between this rank and one peer, in one communicator.
type pair struct {
	comm     *Comm
	peer     int32
	prepared map[side]int
	channels int // that this rank has announced

	unannounced map[matchKey]*Partitioned // receives that have started
	unclaimed   map[matchKey]announcement // whose receives have not
	listener    operation                 // posted while any receive is unannounced
	heard       announcement
}

// side is the sends, or the receives, of one tag.
type side struct {
	sends bool
	tag   int32
}

type matchKey struct{ tag, ordinal int }

// announcement is a send's first message.
type announcement struct {
	matchKey
	channel, size, parts int
}

func (c *Comm) pairWith(peer int32) *pair {
	if c.pairs == nil {
		c.pairs = map[int32]*pair{}
	}
	if c.pairs[peer] == nil {
		c.pairs[peer] = &pair{
			comm: c, peer: peer, prepared: map[side]int{},
			unannounced: map[matchKey]*Partitioned{}, unclaimed: map[matchKey]announcement{},
		}
	}
	return c.pairs[peer]
}

// count returns the ordinal of a new transfer.
func (r *pair) count(p *Partitioned) int {
	key := side{p.sends, p.envelope.Tag}
	r.prepared[key]++
	return r.prepared[key]
}

func (r *pair) envelope(tag int) pml.Envelope {
	first := r.comm.context - r.comm.context%pml.ContextsPerCommunicator
	return pml.Envelope{Context: first + uint32(pml.Management), Peer: r.peer, Tag: int32(tag)}
}

// introduce gives a transfer that has started its channel, now or when that is announced.
func (r *pair) introduce(p *Partitioned) {
	key := matchKey{int(p.envelope.Tag), p.ordinal}
	if p.sends {
		p.channel = r.envelope(announcementTag + 1 + r.channels%channels)
		r.channels++
		r.comm.sendWords(r.envelope(announcementTag), key.tag, key.ordinal, int(p.channel.Tag), p.size, p.parts)
		p.advance()
		return
	}
	if a, found := r.unclaimed[key]; found {
		delete(r.unclaimed, key)
		r.connect(p, a)
		return
	}
	r.unannounced[key] = p
	p.whole.half = &r.listener
	if len(r.unannounced) == 1 {
		r.listen()
	}
}

func (r *pair) listen() {
	r.listener = operation{process: r.comm.process, comm: r.comm, unit: 1}
	r.listener.Request = pml.Request{Op: pml.Recv, Envelope: r.envelope(announcementTag), Buffer: mca.Buffer{Bytes: elem.BytesOf(&r.heard)}}
	r.listener.Completion.Then = r
	r.comm.pml.Post(&r.listener.Request)
}

// Completed is told of the listener's end.
func (r *pair) Completed() {
	source := &r.comm.process.partitions
	source.pairs = append(source.pairs, r)
}

func (r *pair) takeAnnouncement() {
	r.listener.outranWithdrawal()
	a, err := r.heard, cmp.Or(r.listener.Completion.Err, r.comm.halted)
	if err == nil && !a.valid() {
		err = fmt.Errorf("%w: the announcement of a partitioned send makes no sense: %v", mca.ErrProtocol, a)
	}
	if err != nil {
		for key, p := range r.unannounced {
			delete(r.unannounced, key)
			p.end(err)
		}
		return
	}
	if p := r.unannounced[a.matchKey]; p != nil {
		delete(r.unannounced, a.matchKey)
		r.connect(p, a)
	} else {
		r.unclaimed[a.matchKey] = a
	}
	if len(r.unannounced) > 0 {
		r.listen()
	}
}

func (a announcement) valid() bool {
	equalParts := a.size == 0 || a.size > 0 && a.parts > 0 && a.size%a.parts == 0
	return a.channel > announcementTag && a.channel <= pml.MaxTag && uint(a.parts) <= maxPartitions && equalParts
}

func (r *pair) connect(p *Partitioned, a announcement) {
	p.channel, p.size, p.states, p.left = r.envelope(a.channel), a.size, make([]byte, a.parts), a.parts
	p.advance()
}
