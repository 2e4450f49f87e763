package core

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// Arrived reports whether a partition is in the buffer. It does so for every one while
// the receive is not active.
func (p *Partitioned) Arrived(part int) (bool, error) {
	if p == nil {
		return false, errNoPersistent
	}
	engine := p.comm.engine
	engine.Lock()
	defer engine.Unlock()
	switch {
	case p.sends:
		return false, fmt.Errorf("%w: it is not a partitioned receive", ErrRequest)
	case uint(part) >= uint(p.parts):
		return false, fmt.Errorf("%w: partition %d is not among the %d of the receive", ErrArg, part, p.parts)
	}
	if !p.has(part) {
		engine.Poll()
	}
	if p.whole == nil && p.active() && p.last.op.Completion.Err != nil {
		return false, p.last.op.Completion.Err
	}
	return p.has(part), p.comm.process.Err()
}

// has looks at each of the sender's partitions that overlaps one of the receiver's.
func (p *Partitioned) has(part int) bool {
	if p.whole == nil {
		return true
	}
	length := p.buffer.Size() / p.parts
	from, to := part*length, (part+1)*length
	if length == 0 || to > p.size {
		return false
	}
	theirs := p.offsetOf(1)
	return bytes.IndexByte(p.states[from/theirs:(to+theirs-1)/theirs], unready) < 0
}

func (p *Partitioned) advanceReceive() {
	if p.posted {
		p.posted = false
		if !p.takeRun(p.run.Status.Size) {
			p.end(fmt.Errorf("%w: %d bytes do not fit partition %d of a partitioned send", mca.ErrProtocol, p.run.Status.Size, p.cursor))
			return
		}
		if p.left == 0 {
			p.end(nil)
			return
		}
	}
	if p.seeking {
		p.post(pml.Recv, mca.Buffer{Bytes: p.seekTo[:]})
		return
	}
	p.post(pml.Recv, p.span(p.offsetOf(p.cursor), p.size))
}

// takeRun notes a message of that length, and reports whether it makes sense.
func (p *Partitioned) takeRun(length int) bool {
	switch {
	case p.size == 0:
		p.left = 0
		return length == 0
	case p.seeking:
		cursor := binary.LittleEndian.Uint64(p.seekTo[:])
		p.seeking, p.cursor = false, int(min(cursor, uint64(len(p.states))))
		return length == len(p.seekTo) && p.cursor < len(p.states)
	case length == 0:
		p.seeking = true
		return true
	}
	count := length / p.offsetOf(1)
	if p.offsetOf(count) != length || count > min(p.left, len(p.states)-p.cursor) {
		return false
	}
	for range count {
		p.states[p.cursor] = moved
		p.cursor++
	}
	p.left -= count
	return true
}
