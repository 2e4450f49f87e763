package window

import (
	"slices"
	"sort"
	"sync"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/frames"
	"github.com/gomca/gomca/mca/rma"
	"github.com/gomca/gomca/mca/shm"
)

// A dynamic window's table is a count and then the attached spans, by rising address.
// The ranks that map it read it under the guard. Its pages are committed as it fills.
const (
	maxAttachments = 1 << 20
	tableSize      = spanSize * (1 + maxAttachments)
)

func tableOf(control []byte) (count *uint64, spans []shm.Span) {
	count = shm.Word(control, tableOffset)
	return count, elem.Slice[shm.Span](control[tableOffset+spanSize:])[:min(*count, maxAttachments)]
}

// search returns the number of spans that begin at or before an address.
func search(spans []shm.Span, address uint64) int {
	return sort.Search(len(spans), func(i int) bool { return spans[i].Address > address })
}

// holding returns the only span that may hold an address, or an empty one. It joins
// those that follow without a gap, as far as length needs them.
func holding(spans []shm.Span, address, length uint64) shm.Span {
	i := search(spans, address)
	if i == 0 {
		return shm.Span{}
	}
	found := spans[i-1]
	for _, next := range spans[i:] {
		if next.Address != found.Address+found.Length || contains(found, address, length) {
			break
		}
		found.Length += next.Length
	}
	return found
}

func contains(s shm.Span, address, length uint64) bool {
	return address >= s.Address && rma.Within(address-s.Address, length, int(s.Length))
}

// attachments are this rank's memory in a dynamic window.
type attachments struct {
	mu     sync.RWMutex
	spans  []shm.Span // the table's
	blocks [][]byte   // the memory of each
	empty  []uint64   // the addresses that were attached with no bytes
}

func (a *attachments) find(wanted shm.Span) shm.Span {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return holding(a.spans, wanted.Address, wanted.Length)
}

func (a *attachments) bytes(address, length uint64) []byte {
	a.mu.RLock()
	defer a.mu.RUnlock()
	i := search(a.spans, address) - 1
	if i < 0 {
		return nil
	}
	found := holding(a.spans, address, length)
	return rma.Memory(elem.Extend(a.blocks[i], int(found.Length))).Bytes(address-found.Address, length)
}

// changeTable runs change with the table locked, and then publishes its length.
func (w *Win) changeTable(change func(*attachments) error) error {
	if err := w.Check(); err != nil {
		return err
	}
	a := w.own.attached
	if a == nil {
		return errclass.RMAFlavor.Errorf("wrong flavor of window: only a dynamic one has memory attached and detached")
	}
	if err := takeGuard(w.own.control); err != nil {
		return err
	}
	defer releaseGuard(w.own.control)
	a.mu.Lock()
	defer a.mu.Unlock()
	count, spans := tableOf(w.own.control)
	a.spans = spans // which has room to grow in place
	err := change(a)
	*count = uint64(len(a.spans))
	return err
}

// Attach adds memory, which begins at that address, to a dynamic window.
func (w *Win) Attach(address uint64, memory []byte) error {
	added := shm.Span{Address: address, Length: uint64(len(memory))}
	return w.changeTable(func(a *attachments) error {
		if len(memory) == 0 {
			a.empty = append(a.empty, address)
			return nil
		}
		last := holding(a.spans, address+added.Length-1, 0)
		switch {
		case last.Address+last.Length > address:
			return errclass.RMAAttach.Errorf("the memory cannot be attached: it overlaps the %d bytes that are attached at %#x", last.Length, last.Address)
		case len(a.spans) == maxAttachments:
			return errclass.RMAAttach.Errorf("the memory cannot be attached: a window holds %d blocks at most", maxAttachments)
		}
		i := search(a.spans, address)
		a.spans = slices.Insert(a.spans, i, added)
		a.blocks = slices.Insert(a.blocks, i, memory)
		return nil
	})
}

// Detach undoes the Attach at an address.
func (w *Win) Detach(address uint64) error {
	return w.changeTable(func(a *attachments) error {
		if i := search(a.spans, address) - 1; i >= 0 && a.spans[i].Address == address {
			a.spans = slices.Delete(a.spans, i, i+1)
			a.blocks = slices.Delete(a.blocks, i, i+1)
			return nil
		}
		if i := slices.Index(a.empty, address); i >= 0 {
			a.empty = slices.Delete(a.empty, i, i+1)
			return nil
		}
		return errclass.Base.Errorf("invalid base: no memory is attached at %#x", address)
	})
}

// checkAttached checks each run, since a datatype may reach several attachments.
func (w *Win) checkAttached(x *transfer) (err error) {
	var found shm.Span
	x.Target.EachRun(func(offset, length int) bool {
		address := uint64(x.offset + offset)
		if !contains(found, address, uint64(length)) {
			found, err = w.locate(x, address, uint64(length))
		}
		if err == nil && !contains(found, address, uint64(length)) {
			err = errclass.RMARange.Errorf("out of the window's range: rank %d has not attached all of the %d bytes at %#x", x.Rank, length, address)
		}
		return err == nil
	})
	return err
}

// verified is an attachment of a distant target. It cannot be detached while a write
// to it is under way, so it stands until that write has been flushed.
type verified struct {
	span  shm.Span
	write uint64
}

// locate returns the target's attachment that may hold an address.
func (w *Win) locate(x *transfer, address, length uint64) (shm.Span, error) {
	t := x.target
	if t.control != nil {
		if err := takeGuard(t.control); err != nil {
			return shm.Span{}, err
		}
		defer releaseGuard(t.control)
		_, spans := tableOf(t.control)
		return holding(spans, address, length), nil
	}
	w.engine.Lock()
	defer w.engine.Unlock()
	if v := t.verified; v.write > w.flushed && contains(v.span, address, length) {
		return v.span, nil
	}
	op := w.stream.New(rma.Request{Op: frames.Invoke, Rank: t.peer, Region: t.region})
	op.Scratch = appendCall(op.Scratch, callLocate, 0, []shm.Span{{Address: address, Length: length}})
	op.Data = op.Scratch
	answer := op.Reserve(spanSize)
	op.Result = answer
	if err := w.stream.Do(op); err != nil {
		return shm.Span{}, err
	}
	found := decodeSpan(answer)
	if !x.Fetches && x.Target.Contiguous() && contains(found, address, uint64(x.Target.Size)) {
		t.verified = verified{found, w.writes + 1}
	}
	return found, nil
}
