package file

import (
	"cmp"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca"
)

// Direction is that of an access.
type Direction bool

// The directions.
const Reading, Writing Direction = false, true

// Pointer says where an access begins.
type Pointer uint8

// The pointers. A collective access at the shared one goes in the order of the ranks.
const (
	Explicit Pointer = iota // at the offset
	Individual
	Shared
)

// Kind is a sort of read or write.
type Kind struct {
	Direction  Direction
	Pointer    Pointer
	Collective bool
}

// Access is any read or write.
type Access struct {
	Kind
	Offset int // in etypes
	Data   Data
	// Fault is an error that the caller has found in this rank's arguments.
	Fault error
}

// transfer is an access that has begun. One with a Fault moves nothing, but takes
// its part in a collective.
type transfer struct {
	Access
	file   *File
	view   *view
	atomic bool
	hints  hints

	buffer     mca.Buffer     // the bytes as the file has them
	typeInFile *datatype.Type // nil unless those are converted
	from, to   int            // positions in the view
}

// Do makes an access, and returns the number of bytes of memory that it moved. A
// read is short at the end of the file.
func (f *File) Do(a Access) (int, error) {
	if observe.On {
		defer observe.Begin().Sized(a.Data.Buffer.Size()).End()
	}
	if a.Collective {
		if err := f.enterCollective(); err != nil {
			return 0, err
		}
	}
	t := transfer{Access: a, file: f}
	if err := t.begin(); err != nil {
		return 0, err
	}
	defer f.accesses.Done()
	moved, err := t.move(a.Collective)
	if a.Pointer == Individual && t.Fault == nil {
		t.rewind(moved)
	}
	return t.finish(moved, err)
}

// Begin is the non-blocking Do. The status of its request counts units of that many bytes.
func (f *File) Begin(a Access, unit int) core.Request {
	if observe.On {
		defer observe.Begin().Sized(a.Data.Buffer.Size()).End()
	}
	t := &transfer{Access: a, file: f}
	if err := t.begin(); err != nil {
		return core.Failed(err)
	}
	if t.Fault != nil && !a.Collective {
		f.accesses.Done()
		return core.Failed(t.Fault)
	}
	ordered := a.Collective && a.Pointer == Shared // C has only its split form
	if t.isBrief() {
		defer f.accesses.Done()
		moved, err := t.finish(t.move(false))
		return f.comm.Process().Ended(moved/unit, err)
	}
	rest := func() (int, error) { return t.finish(t.move(a.Collective)) }
	if t.view.Representation.callsProgram && a.Direction == Reading && !ordered {
		// The conversion follows the read, and must run in this call.
		moved, err := t.move(false)
		moved, err = t.convert(moved, err)
		rest = func() (int, error) { return moved, t.agree(err) }
	}
	awaitTurn, endTurn := f.takeTurn(a.Collective)
	return f.comm.Process().GoCounting(func() (int, error) {
		defer f.accesses.Done()
		awaitTurn()
		defer endTurn()
		moved, err := rest()
		return moved / unit, err
	})
}

// isBrief reports that the access takes less time than handing it to another thread.
func (t *transfer) isBrief() bool {
	const briefBytes = 32 << 10
	size := t.to - t.from
	return t.file.local && !t.Collective && !t.atomic && size <= briefBytes && size <= t.view.tiling.Piece()
}

// background bounds the threads that independent accesses hold in the kernel.
var background = make(chan struct{}, 8)

// takeTurn queues a non-blocking access. Collectives run in the order of their calls.
func (f *File) takeTurn(collective bool) (await, end func()) {
	if !collective {
		return func() { background <- struct{}{} }, func() { <-background }
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	previous, ended := f.lastCollective, make(chan struct{})
	f.lastCollective = ended
	await = func() {
		if previous != nil {
			<-previous
		}
	}
	return await, func() { close(ended) }
}

// begin does what must happen in the order of the calls. Its error is that of a file that cannot be used.
func (t *transfer) begin() error {
	f := t.file
	if err := f.lock(); err != nil {
		return err
	}
	t.view, t.atomic, t.hints = f.view, f.atomic, f.hints
	f.accesses.Add(1)
	f.mu.Unlock()
	if t.Fault == nil {
		t.Fault = t.check()
	}
	if t.Fault == nil {
		t.Fault = t.place()
	}
	if t.Fault != nil {
		t.buffer = mca.Buffer{}
	}
	return nil
}

func (t *transfer) check() error {
	if err := t.file.mode.allows(t.Direction, t.file.path); err != nil {
		return err
	}
	if err := t.file.mode.allowsSeeking(); err != nil && t.Pointer != Shared {
		return err
	}
	if err := t.encode(); err != nil {
		return err
	}
	if size := t.buffer.Size(); size%t.view.unit != 0 {
		return errclass.Type.Errorf("invalid type: the data has %d bytes, which is no whole number of the view's etypes of %d", size, t.view.unit)
	}
	return nil
}

// place finds the positions, and moves the pointer past them.
func (t *transfer) place() (err error) {
	f, from := t.file, 0
	switch {
	case t.Pointer == Explicit:
		from, err = t.view.position(0, t.Offset)
	case t.Pointer == Individual:
		f.mu.Lock()
		defer f.mu.Unlock()
		err = t.startAt(f.position)
		if err == nil {
			f.position += t.buffer.Size()
		}
		return err
	case t.Collective:
		return nil // it needs the other ranks
	case t.buffer.Size() > 0:
		from, err = f.advanceShared(t.buffer.Size())
	}
	if err != nil {
		return err
	}
	return t.startAt(from)
}

func (t *transfer) startAt(from int) error {
	to, end := from+t.buffer.Size(), t.view.tiling.Size()
	t.from, t.to = from, from
	if to > end && to > from && t.Direction == Writing {
		return errclass.Arg.Errorf("invalid argument: the write ends at byte %d of a view that has %d", to, end)
	}
	t.to = max(from, min(to, end))
	return nil
}

// rewind takes back the part of the individual pointer's move that was not accessed.
func (t *transfer) rewind(moved int) {
	f := t.file
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.position == t.from+t.buffer.Size() {
		f.position = t.from + (moved+t.view.unit-1)/t.view.unit*t.view.unit
	}
}

var sum = reduce.Of(func(a, b int) int { return a + b }, true)

// placeInOrder is place for a collective at the shared pointer.
func (t *transfer) placeInOrder() error {
	f, last := t.file, t.file.ranks()-1
	size, upToHere, start := []int{t.buffer.Size()}, []int{0}, []int{0}
	err := f.comm.Collective().Run(&coll.Call{Kind: coll.Scan, Send: bufferOf(size), Recv: bufferOf(upToHere), Op: sum})
	if err == nil && f.rank() == last { // it has heard from all, so their earlier accesses have ended
		start[0], err = f.advanceShared(upToHere[0])
	}
	err = cmp.Or(err, bcast(f.team, start, last))
	if err != nil {
		return err
	}
	return t.startAt(start[0] + upToHere[0] - size[0])
}

// move returns the number of bytes of the file that were moved.
func (t *transfer) move(together bool) (int, error) {
	if together && t.Pointer == Shared {
		t.Fault = cmp.Or(t.Fault, t.placeInOrder())
	}
	if together && t.file.ranks() > 1 && !t.atomic && t.hints.buffering != never {
		all, err := allreduce(t.file.team, t.summary(), addSummaries)
		if err != nil {
			return 0, err
		}
		if all.failed > 0 {
			return 0, t.Fault
		}
		if t.worthExchanging(all) {
			return t.exchange(all)
		}
	}
	if t.Fault != nil || t.from == t.to {
		return 0, t.Fault
	}
	if t.atomic {
		return t.moveAtomically()
	}
	return t.moveAlone()
}

func (t *transfer) moveAtomically() (int, error) {
	from, to := 0, 2*maxOffset
	if t.view.tiling.Ascending() {
		from, to = t.span()
	}
	release, err := t.file.lockRange(t.Direction, from, to)
	if err != nil {
		return 0, err
	}
	moved, err := t.moveAlone()
	return moved, cmp.Or(err, release())
}

// span is the offsets between which the bytes lie, if there are any and the view ascends.
func (t *transfer) span() (from, to int) { return t.view.offset(t.from), t.view.offset(t.to-1) + 1 }

func (t *transfer) finish(moved int, err error) (int, error) {
	moved, err = t.convert(moved, err)
	return moved, t.agree(err)
}

func (t *transfer) convert(moved int, err error) (int, error) {
	moved, conversion := t.decode(moved)
	return moved, cmp.Or(err, conversion)
}

func (t *transfer) agree(err error) error {
	if t.Collective {
		return t.file.agree(err)
	}
	return err
}

// split is a split collective that has not been ended.
type split struct {
	kind    Kind
	request core.Request
}

// BeginSplit is a Begin whose request the file keeps. It has one at a time.
func (f *File) BeginSplit(a Access) error {
	if err := f.lock(); err != nil {
		return err
	}
	if f.split != nil {
		f.mu.Unlock()
		return errclass.IO.Errorf("a split collective on %s has begun, and must end before the next", f.path)
	}
	s := &split{kind: a.Kind}
	f.split = s
	inCall := f.view.Representation.callsProgram
	f.mu.Unlock()
	if inCall {
		s.request = f.comm.Process().Ended(f.Do(a))
	} else {
		s.request = f.Begin(a, 1)
	}
	return nil
}

// EndSplit waits for the split collective, which must be of that kind.
func (f *File) EndSplit(kind Kind) (core.Status, error) {
	if err := f.lock(); err != nil {
		return core.Status{}, err
	}
	s := f.split
	if s == nil || s.kind != kind {
		f.mu.Unlock()
		return core.Status{}, errclass.IO.Errorf("no split collective of this kind has begun on %s", f.path)
	}
	f.split = nil
	f.mu.Unlock()
	return s.request.Wait()
}
