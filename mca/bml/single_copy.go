package bml

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/mca/shm"
)

// In a single copy the kernel moves the bytes between two ordinary buffers. The
// receiver reads one half of each step while the sender writes the other:
//
//	sender                          receiver
//	kindRead, and writes a half  →  reads a half        (for each step)
//	kindCopied                   →
//	                             ←  kindCopyResult
//
// If either side has failed, the sender starts again in frames, or sends kindFault.

// SingleCopy says when a transfer within a host is copied by the kernel.
type SingleCopy string

// The values of SingleCopy. None fails on a host that denies the copy.
const (
	SingleCopyAuto   SingleCopy = "auto" // while that is measured to be faster
	SingleCopyAlways SingleCopy = "always"
	SingleCopyNever  SingleCopy = "never"
)

// SetSingleCopy changes the default, which is never. Call it before any link is
// attached; it needs no lock.
func (n *Net) SetSingleCopy(when SingleCopy) { n.transfers.singleCopy = when }

func (ts *transfers) maySingleCopy() bool {
	return ts.singleCopy == SingleCopyAuto || ts.singleCopy == SingleCopyAlways
}

func (n *Net) introduce(g *ring.Group) {
	g.Introduce()
	if n.transfers.maySingleCopy() && g.Members() > 1 {
		shm.SurvivesAttach() // while the process is still small
	}
}

// AwaitSingleCopies returns once no peer may write to a receive's buffer, and none may
// until the caller lets go of the lock. The lock alone does not stop a single copy, which
// goes on into the old pages if the buffer is mapped anew.
func (n *Net) AwaitSingleCopies() error {
	for !n.transfers.noneExposed() { // another may begin before the wait has the lock again
		if err := n.engine.WaitUntil(progress.When(n.transfers.noneExposed)); err != nil {
			return err
		}
	}
	return nil
}

// noneExposed reports that no peer holds the address of a receive's buffer.
func (ts *transfers) noneExposed() bool {
	for t := range ts.All {
		if t.state == fetching && t.address != 0 {
			return false
		}
	}
	return true
}

// outcome is how a single copy went. Of two, the greater stands.
type outcome uint64

const (
	succeeded outcome = iota
	// unreached means that the kernel could not reach a page. That is a bad buffer, or
	// memory that only its owner can reach, such as a device's.
	unreached
	denied
	badReceiveBuffer
)

// access is what a rank knows of its way into a peer's memory.
type access struct {
	tried    bool
	process  *shm.Process
	choosers []chooser // by the bit length of a transfer's size
	sources  int       // offers that have named their buffers
}

// process returns the peer, which is near, or nil if a single copy is impossible.
func (ep *Endpoint) process() *shm.Process {
	if !ep.access.tried && ep.net.transfers.maySingleCopy() {
		ep.access.tried = true
		ep.access.process, _ = shm.Attach(ep.direct.Identity()) // frames need no access
	}
	return ep.access.process
}

func (ep *Endpoint) chooser(length int) *chooser {
	class := bits.Len(uint(length / minNear))
	for len(ep.access.choosers) <= class {
		ep.access.choosers = append(ep.access.choosers, chooser{})
	}
	return &ep.access.choosers[class]
}

func (ep *Endpoint) expectsSingleCopy(length int) bool {
	return ep.process() != nil && (ep.net.transfers.singleCopy == SingleCopyAlways || ep.chooser(length).single)
}

// chooseWay decides on a single copy, when the transfer's turn has come.
func (t *transfer) chooseWay() {
	ep := t.peer
	possible := t.missing() > 0 && ep.process() != nil
	if possible && (ep.net.transfers.singleCopy == SingleCopyAlways || ep.chooser(t.length).next(t.length, sinceEpoch)) {
		t.state = copying
	} else {
		t.address = 0
	}
}

// copyStep advances the oldest outgoing transfer.
func (t *transfer) copyStep() {
	ep, offset := t.peer, t.framed+t.placed
	length := min(t.missing(), 2*maxStep)
	step, half := t.buffer.Bytes[offset:][:length], length/2&^63
	ep.sendNumbers(kindRead, t.theirID, shm.Address(step), uint64(offset), uint64(half))
	t.outcome = denied
	if p := ep.access.process; p != nil {
		t.outcome = outcomeOf(p.Write(t.address+uint64(offset+half), step[half:]))
	}
	t.placed += length
	if t.missing() == 0 || t.outcome != succeeded {
		ep.outgoing.Pop()
		t.state = copied
		ep.sendNumbers(kindCopied, t.theirID, uint64(t.outcome))
	}
}

// outcomeOf takes a peer's end for a denial, since its link reports that better.
func outcomeOf(err error) outcome {
	switch {
	case err == nil:
		return succeeded
	case errors.Is(err, shm.ErrFault):
		return unreached
	}
	return denied
}

func (ep *Endpoint) receiveSingleCopy(kind uint8, id uint64, body []byte) error {
	state := fetching
	if kind == kindCopyResult {
		state = copied
	}
	t := ep.transfer(id, state)
	switch {
	case t == nil || t.address == 0:
		return badTransfer(kind, id, body)
	case kind == kindRead && len(body) == 24:
		offset, length := number(body, 1), number(body, 2)
		if offset > uint64(t.length) || length > uint64(t.length)-offset {
			return badTransfer(kind, id, body)
		}
		t.read(t.buffer.Bytes[offset:][:length], number(body, 0))
	case kind == kindCopied && len(body) == 8:
		t.answerCopied(outcome(number(body, 0)))
	case kind == kindCopyResult && len(body) == 8:
		t.endCopy(outcome(number(body, 0)))
	case kind == kindFault && t.outcome == badReceiveBuffer:
		t.fault("the receive buffer cannot all be written")
	case kind == kindFault:
		t.fault("the sender's buffer cannot all be read")
	default:
		return badTransfer(kind, id, body)
	}
	return nil
}

func (t *transfer) read(dst []byte, address uint64) {
	if p := t.peer.access.process; p == nil {
		t.outcome = denied
	} else if t.outcome == succeeded {
		t.outcome = outcomeOf(p.Read(dst, address))
	}
}

func (t *transfer) answerCopied(theirs outcome) {
	t.outcome = max(t.outcome, theirs)
	if t.outcome == unreached && t.faults() {
		t.outcome = badReceiveBuffer
	}
	t.peer.sendNumbers(kindCopyResult, t.theirID, uint64(t.outcome))
	switch t.outcome {
	case succeeded:
		t.finish()
	case denied:
		t.peer.access.process = nil
	case unreached, badReceiveBuffer: // the sender's next frame tells
	}
}

// endCopy is the sender's last step in a single copy.
func (t *transfer) endCopy(result outcome) {
	ep := t.peer
	switch {
	case result == succeeded:
		t.finish()
	case result == badReceiveBuffer:
		ep.sendNumbers(kindFault, t.theirID)
		t.fault("the receiver's buffer cannot all be written")
	case result == unreached && t.faults():
		ep.sendNumbers(kindFault, t.theirID)
		t.fault("the send buffer cannot all be read")
	default:
		if result == denied {
			ep.access.process = nil
		}
		t.state, t.address, t.placed = sending, 0, 0
		ep.enqueue(t)
	}
}

// faults reports whether frames would crash on the rest of this side's buffer. The
// kernel reaches the local end of a copy just as the process would.
func (t *transfer) faults() bool {
	self, err := shm.Attach(shm.Self())
	if err != nil {
		return false
	}
	scratch := t.peer.net.transfers.scratch()
	for piece := range slices.Chunk(t.buffer.Bytes[t.framed:t.length], len(scratch)) {
		if t.state == fetching {
			err = self.Read(piece, shm.Address(scratch))
		} else {
			err = self.Write(shm.Address(scratch), piece)
		}
		if err != nil {
			break
		}
	}
	return errors.Is(err, shm.ErrFault)
}

func (t *transfer) fault(cause string) {
	t.done.Err = errkey.BadBuffer.Errorf("a message of %d bytes was lost: %s; check its address and count", t.length, cause)
	t.finish()
}
