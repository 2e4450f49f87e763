package window

import (
	"sync/atomic"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// mailbox is one cache line of a process's arena, in which any rank of the host can leave
// an access to that process's ordinary memory. The kernel's copy takes a microsecond or
// two, and a target that is polling answers in a fraction of that. If it does not, the
// origin withdraws the access and turns to the kernel, so the target need never call.
//
//	vacant → claimed → posted → serving → served or refused → vacant
//	                          ↘ vacant, if it is withdrawn
type mailbox struct {
	state  uint64
	offset uint64
	region uint16
	op     uint16 // an ID, or a copy
	length uint32 // of the target's bytes
	origin uint32 // its rank in the window
	given  uint32 // the bytes of the operand
	data   [maxMail]byte
}

// maxMail is the longest operand or result that a mailbox holds.
const maxMail = 32

// The states of a mailbox.
const (
	vacant = iota
	claimed
	posted
	serving
	served
	refused
)

// The ops that no reduction has. With the last two the target has the kernel copy to or
// from the origin's address, which is the operand, while the origin copies another part.
const (
	mailPut = 1<<16 - 1 - iota
	mailGet
	mailKernelPut
	mailKernelGet
)

const (
	// mailSpins is how often an origin looks for an answer: for a few microseconds.
	mailSpins = 4096
	// maxMisses caps the doubling of the accesses that go straight to the kernel after a miss.
	maxMisses = 6
	// minSharedCopy is the shortest copy of which the target is asked to make half.
	minSharedCopy = 64 << 10
)

func mailboxIn(memory []byte) *mailbox { return &elem.Slice[mailbox](memory)[0] }

// inbox serves this process's mailbox. It is a source of the engine's while any window
// may need it, and takes no lock.
type inbox struct {
	box     *mailbox
	offset  int                          // in the arena
	windows [1 << 15]atomic.Pointer[Win] // by region
	ops     [1 << 9]*reduce.Op           // by ID, those that a direct call can apply
	users   int                          // it needs the engine's lock
}

var ownInbox inbox

func (in *inbox) Poll() int {
	if atomic.LoadUint64(&in.box.state) != posted || !atomic.CompareAndSwapUint64(&in.box.state, posted, serving) {
		return 0
	}
	outcome := uint64(refused)
	noteGuard()
	if w := in.windows[int(in.box.region)%len(in.windows)].Load(); w != nil && in.serve(w, in.box) {
		outcome = served
	}
	noteGuard()
	shm.Publish(&in.box.state, outcome)
	return 1
}

func (in *inbox) PollDirect() (work int, all bool) { return in.Poll(), true }

// Arm has nothing to do: a sleeper's mail is withdrawn.
func (*inbox) Arm() bool { return true }

func (*inbox) Disarm() {}

func (in *inbox) serve(w *Win, m *mailbox) bool {
	memory := rma.Memory(w.own.memory).Bytes(m.offset, uint64(m.length))
	operand := m.data[:min(m.given, maxMail)]
	switch {
	case memory == nil:
		return false
	case m.op == mailKernelPut || m.op == mailKernelGet:
		return w.copyFor(m, memory)
	case m.op == mailPut:
		copyQuickly(memory, operand)
	case m.op == mailGet:
		copy(m.data[:], memory)
	default:
		op := in.op(m.op)
		return op != nil && len(memory) <= maxMail && tryUpdate(w.own.control, memory, operand, m.data[:len(memory)], op)
	}
	return true
}

func (in *inbox) op(id uint16) *reduce.Op {
	if int(id) >= len(in.ops) {
		return nil
	}
	return in.ops[id]
}

func (w *Win) copyFor(m *mailbox, memory []byte) bool {
	if int(m.origin) >= len(w.targets) || w.targets[m.origin].process == nil {
		return false
	}
	origin, address := w.targets[m.origin].process, le.Uint64(m.data[:])
	if m.op == mailKernelPut {
		return origin.Read(memory, address) == nil
	}
	return origin.Write(address, memory) == nil
}

// post leaves an access in a target's mailbox, unless that is in use, or the target has
// lately not answered.
func (w *Win) post(t *target, op uint16, offset, length int, operand []byte) bool {
	if t.skips.Load() > 0 {
		t.skips.Add(-1)
		return false
	}
	m := t.mailbox
	if !atomic.CompareAndSwapUint64(&m.state, vacant, claimed) {
		return false
	}
	m.offset, m.region, m.op, m.length = uint64(offset), uint16(t.region), op, uint32(length)
	m.origin, m.given = uint32(w.Rank()), uint32(copy(m.data[:], operand))
	shm.Publish(&m.state, posted)
	return true
}

// collect follows post, and reports whether the access has been made. If the target has
// died it has not, and the kernel's copy finds that cause.
func (t *target) collect(result []byte, spins int) (done bool) {
	m := t.mailbox
	if !hasAnswer(m, spins) && atomic.CompareAndSwapUint64(&m.state, posted, vacant) {
		t.skips.Store(1<<min(t.misses.Add(1)-1, maxMisses) - 1)
		return false
	}
	for !hasAnswer(m, mailSpins) { // the target is serving it, and may have lost its CPU
		if t.process.Gone() {
			return false
		}
		yieldCPU()
	}
	done = atomic.LoadUint64(&m.state) == served
	if done {
		copy(result, m.data[:])
	}
	shm.Publish(&m.state, vacant)
	if t.misses.Load() != 0 {
		t.misses.Store(0)
	}
	ownInbox.Poll()
	return done
}

// hasAnswer looks for a moment, and serves this process's own mailbox meanwhile, since
// the target may be waiting in the same way.
func hasAnswer(m *mailbox, spins int) bool {
	for ; spins > 0 && atomic.LoadUint64(&m.state) < served; spins-- {
		ownInbox.Poll()
	}
	return atomic.LoadUint64(&m.state) >= served
}

// mailShort offers a short, plain access to its target, if the access is valid. A put or
// a get has no op.
func (w *Win) mailShort(rank, disp, length int, operand, result []byte, op *reduce.Op) (done bool) {
	if observe.On || uint(rank) >= uint(len(w.targets)) || uint(length-1) >= maxMail || len(operand) > maxMail {
		return false
	}
	t, id := &w.targets[rank], uint16(mailPut)
	switch {
	case op != nil && ownInbox.op(op.ID) == nil:
		return false
	case op != nil:
		id = op.ID
	case result != nil:
		id = mailGet
	}
	offset := disp * t.unit
	if t.mailbox == nil || uint(disp) > t.lastDisp || offset+length > t.size || !w.mayAccess(t) || !w.post(t, id, offset, length, operand) {
		return false
	}
	return t.collect(result, mailSpins)
}

// copyTogether is a contiguous put or get, of which a target that polls copies half.
func (w *Win) copyTogether(x *transfer) error {
	t, op := x.target, uint16(mailKernelPut)
	if x.Fetches {
		op = mailKernelGet
	}
	move := func(part []byte, offset int) error {
		if x.Fetches {
			return t.process.Read(part, t.address+uint64(offset))
		}
		return t.process.Write(t.address+uint64(offset), part)
	}
	for at := 0; at < x.length; at += maxKernelCopy {
		piece, offset := x.buffer().Bytes[at:min(at+maxKernelCopy, x.length)], x.offset+x.Target.Low+at
		half := len(piece) / 2 &^ 63
		var address [8]byte
		le.PutUint64(address[:], shm.Address(piece[half:]))
		if !w.post(t, op, offset+half, len(piece)-half, address[:]) {
			half = len(piece)
		}
		err := move(piece[:half], offset)
		if half < len(piece) && !t.collect(nil, 0) && err == nil {
			err = move(piece[half:], offset+half)
		}
		if err != nil {
			return (*kernelSpace)(t).explain(err)
		}
	}
	return nil
}

// openInbox has the engine serve this window's mail, until the window is released. It
// needs the engine locked.
func (w *Win) openInbox(region int) {
	in := &ownInbox
	in.windows[region].Store(w)
	in.users++
	if in.users == 1 {
		w.engine.Add(in)
	}
	w.atRelease(func() error {
		w.engine.Lock()
		defer w.engine.Unlock()
		in.windows[region].Store(nil)
		in.users--
		if in.users == 0 {
			w.engine.Remove(in)
		}
		return nil
	})
}

// start allocates the mailbox, for the life of the process.
func (in *inbox) start() error {
	memory, err := core.Arena.Alloc(shm.CacheLine)
	if err != nil {
		return err
	}
	in.box, in.offset = mailboxIn(memory), offsetInArena(memory)
	for id, op := range operations() {
		if int(id) < len(in.ops) && Direct(op) {
			in.ops[id] = op
		}
	}
	return nil
}
