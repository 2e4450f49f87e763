package core

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/mca/pml"
)

// A wait is in vain if it needs a rank that is in Finalize. Looks at the clock
// decide only when to ask that rank; its answer decides the rest.

// endVainWaits looks at what has been waited for since the last look.
func (m *monitor) endVainWaits() {
	m.before, m.blocked = m.blocked, m.before
	clear(m.blocked)
	m.undecided = false
	look := look{monitor: m}
	look.atSources()
	if m.process.Engine.Waiting() > lookInterval/2 {
		look.atOperations()
	}
}

// look is one run of endVainWaits. The monitor keeps, for each wait that a look
// sees, how many looks in a row have found it to be in vain.
type look struct {
	*monitor
	counted bool // the program's goroutines
}

// alone reports whether the program has no other goroutine that could end a wait.
func (l *look) alone() bool {
	if !l.counted {
		l.counted = true
		l.undecided = !programIsAlone()
	}
	return !l.undecided
}

// lasts notes a wait, and reports whether the last look saw it too.
func (l *look) lasts(s sighting) bool {
	count, seen := l.before[s]
	l.blocked[s] = count
	return seen
}

// confirm counts a look that finds the wait to be in vain, and returns their number.
func (l *look) confirm(s sighting) int {
	l.blocked[s] = l.before[s] + 1
	return l.blocked[s]
}

// atSources ends the job for a collective or a wait on memory, which cannot be withdrawn.
func (l *look) atSources() {
	p := l.process
	for item, serial := range p.unfinishedInSources {
		if s := (sighting{Item: item, serial: serial}); l.lasts(s) {
			if err := l.judgeItem(item); err != nil && l.confirm(s) > 1 { // what came with the answer has had its turn
				p.Engine.Fail(err)
				return
			}
		}
	}
}

func (l *look) judgeItem(item inquiry.Item) error {
	p := l.process
	switch {
	case item.Kind == inquiry.Collective && item.Peer != inquiry.Any && l.allFinalizing([]int32{int32(item.Peer)}):
		return fmt.Errorf("rank %d waits in %s on %s for rank %d, which has called Finalize: every rank must make the same collective calls",
			p.Rank(), item.Name, item.Comm, item.Peer)
	case item.Kind == inquiry.Memory && l.allFinalizing(p.World()) && l.alone():
		return fmt.Errorf("PE %d waits until %s, and every other PE has called Finalize", p.Rank(), item.Name)
	}
	return nil
}

func (l *look) atOperations() {
	var vain []*operation
	watches := map[*watch][]*operation{}
	for op := range l.process.operations {
		if !op.isAwaited() || op.Completion.Done() || !l.lasts(sighting{op: op, serial: op.generation}) || !l.inVain(op) {
			continue
		}
		if w, ok := op.Completion.Then.(*watch); ok {
			watches[w] = append(watches[w], op)
		} else if !op.named || op.Op.Sends() || op.Op == pml.RecvClaimed || l.alone() {
			vain = append(vain, op)
		}
	}
	for w, ops := range watches {
		if w.endless && countPending(w.watched)-len(ops) < w.missing && l.alone() {
			vain = append(vain, ops...)
		}
	}
	for _, op := range vain {
		if l.confirm(sighting{op: op, serial: op.generation}) > 1 || op.Completion.Done() {
			continue
		}
		if op.Op.Sends() {
			l.askAboutSend(op.receiving().Envelope)
		} else {
			op.receiving().withdraw()
		}
	}
}

func countPending(ops []*operation) (n int) {
	for _, op := range ops {
		if !op.Completion.Done() {
			n++
		}
	}
	return n
}

// inVain reports whether every rank that could match the operation is in Finalize.
func (l *look) inVain(op *operation) bool {
	op = op.receiving()
	if op == nil || op.Op == pml.RecvClaimed || op.Completion.Done() {
		return false
	}
	peers := op.counterparts()
	return l.allFinalizing(peers) && (!slices.Contains(peers, int32(l.process.Rank())) || l.alone())
}

// counterparts returns the ranks that could match the operation.
func (op *operation) counterparts() []int32 {
	if op.Envelope.Peer == AnySource {
		return op.comm.peers
	}
	return []int32{op.Envelope.Peer}
}

// withdrawal is the error of a receive or a probe that was in vain.
type withdrawal struct{ inquiry.Item }

func (w *withdrawal) Error() string {
	tag := fmt.Sprint("tag ", w.Tag)
	if w.Tag == AnyTag {
		tag = "any tag"
	}
	if w.Peer == AnySource {
		return fmt.Sprintf("every other rank has called Finalize, and none has sent a message with %s on %s", tag, w.Comm)
	}
	return fmt.Sprintf("rank %d has called Finalize, and has sent no message with %s on %s", w.Peer, tag, w.Comm)
}

func (*withdrawal) Is(target error) bool { return target == ErrFinalized }

// withdraw fails a receive or a probe, unless its message has begun to arrive.
func (op *operation) withdraw() {
	op.Completion.Err = &withdrawal{op.item()}
	op.cancel()
}

// outranWithdrawal forgets the error of an operation that had matched a message
// when it was withdrawn, and reports whether it has.
func (op *operation) outranWithdrawal() bool {
	if !op.Status.Matched {
		return false
	}
	_, withdrawn := errors.AsType[*withdrawal](op.Completion.Err)
	if withdrawn {
		op.Completion.Err = nil
	}
	return withdrawn
}
