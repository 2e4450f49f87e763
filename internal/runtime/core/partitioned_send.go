package core

import (
	"bytes"
	"fmt"
	"time"

	"github.com/gomca/gomca/mca/pml"
)

// Partitions that are ready wait for more to join them, but only until the engine's next poll, which
// comes within milliseconds. They leave at once if there is much to send and time to gain.
const (
	worthSending = 32 << 10
	// slowSender is how long after its start a send counts as one whose partitions take time to make.
	slowSender = 10 * time.Microsecond
)

// Ready lets the partitions from first to last, both included, be sent.
func (p *Partitioned) Ready(first, last int) error {
	if p == nil {
		return errNoPersistent
	}
	p.comm.engine.Lock()
	defer p.comm.engine.Unlock()
	if err := p.mark(first, last); err != nil {
		return err
	}
	p.sendSoon()
	return nil
}

// ReadyList is Ready for some partitions. It stops at one that is wrong.
func (p *Partitioned) ReadyList(parts []int) error {
	if p == nil {
		return errNoPersistent
	}
	p.comm.engine.Lock()
	defer p.comm.engine.Unlock()
	if len(parts) == 1 && p.ReadyDirect(parts[0]) {
		return nil
	}
	defer p.sendSoon()
	for _, part := range parts {
		if err := p.mark(part, part); err != nil {
			return err
		}
	}
	return nil
}

func (p *Partitioned) mark(first, last int) error {
	switch {
	case !p.sends:
		return fmt.Errorf("%w: it is not a partitioned send", ErrRequest)
	case !p.active():
		return fmt.Errorf("%w: the partitioned send has not been started", ErrRequest)
	case first < 0 || first > last || last >= p.parts:
		return fmt.Errorf("%w: partitions %d to %d are not among the %d of the send", ErrArg, first, last, p.parts)
	}
	for part := first; part <= last; part++ {
		if p.states[part] != unready {
			return fmt.Errorf("%w: partition %d is ready already", ErrArg, part)
		}
	}
	p.markValid(first, last)
	return nil
}

func (p *Partitioned) markValid(first, last int) {
	for part := first; part <= last; part++ {
		p.states[part] = ready
	}
	p.waiting += last - first + 1
	p.lowest = min(p.lowest, first)
}

// urgent reports whether the partitions that are ready should leave at once.
func (p *Partitioned) urgent() bool {
	return p.waiting == p.left || p.offsetOf(p.waiting) >= worthSending && time.Since(p.began) > slowSender
}

func (p *Partitioned) sendSoon() {
	engine := p.comm.engine
	if p.whole == nil || p.waiting == 0 || engine.Err() != nil {
		return
	}
	if p.urgent() {
		if p.posted {
			engine.Turn() // the run before may need only this to end
		}
		p.advance()
	}
	if p.whole != nil {
		p.comm.process.partitions.add(p)
		engine.PollSoon()
	}
}

func (p *Partitioned) advanceSend() {
	p.posted, p.whole.half = false, nil
	if p.size == 0 {
		if p.waiting == p.parts {
			p.comm.sendWords(p.channel)
			p.end(nil)
		}
		return
	}
	for p.waiting > 0 && !p.posted {
		p.sendRun()
	}
	if p.left == 0 && !p.posted {
		p.end(nil)
	}
}

// sendRun sends the lowest partitions that are ready.
func (p *Partitioned) sendRun() {
	first := p.lowest + bytes.IndexByte(p.states[p.lowest:], ready)
	end := first
	for ; end < p.parts && p.states[end] == ready; end++ {
		p.states[end] = moved
	}
	if first != p.cursor {
		p.comm.sendWords(p.channel)
		p.comm.sendWords(p.channel, first)
	}
	p.waiting -= end - first
	p.left -= end - first
	p.cursor, p.lowest = end, end
	buf := p.span(p.offsetOf(first), p.offsetOf(end))
	if buf.Layout != nil || !p.comm.pml.TrySend(p.channel, buf.Bytes) {
		p.post(pml.Send, buf)
	}
}
