package cabi

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/queue"
)

// handle names an object. A predefined one is a small number. Any other fits a C
// int, and is its kind above a serial number, whose low bits are its index in its table.
type handle uintptr

const (
	predefinedHandles = 0x400
	serialBits        = 27
	serialMask        = 1<<serialBits - 1
	maxSlots          = 1 << 24
)

type kind uint8

const (
	commKind kind = iota + 1
	groupKind
	typeKind
	opKind
	infoKind
	errhandlerKind
	sessionKind
	messageKind
	requestKind
	keyvalKind
	winKind
	fileKind
)

var kinds = [...]struct {
	name, nullName string
	null           handle
	class          errclass.Code
}{
	commKind:       {"communicator", "MPI_COMM_NULL", mpiCommNull, errclass.Comm},
	groupKind:      {"group", "MPI_GROUP_NULL", mpiGroupNull, errclass.Group},
	typeKind:       {"datatype", "MPI_DATATYPE_NULL", mpiDatatypeNull, errclass.Type},
	opKind:         {"operation", "MPI_OP_NULL", mpiOpNull, errclass.Op},
	infoKind:       {"info object", "MPI_INFO_NULL", mpiInfoNull, errclass.Info},
	errhandlerKind: {"error handler", "MPI_ERRHANDLER_NULL", mpiErrhandlerNull, errclass.Errhandler},
	sessionKind:    {"session", "MPI_SESSION_NULL", mpiSessionNull, errclass.Session},
	messageKind:    {"message", "MPI_MESSAGE_NULL", mpiMessageNull, errclass.Request},
	requestKind:    {"request", "MPI_REQUEST_NULL", mpiRequestNull, errclass.Request},
	keyvalKind:     {"key", "MPI_KEYVAL_INVALID", mpiKeyvalInvalid, errclass.Keyval},
	winKind:        {"window", "MPI_WIN_NULL", mpiWinNull, errclass.Win},
	fileKind:       {"file", "MPI_FILE_NULL", mpiFileNull, errclass.File},
}

func (h handle) predefined() bool { return h < predefinedHandles }

func (k kind) invalid(h handle) error {
	about := &kinds[k]
	reason := fmt.Sprintf("%#x is not the handle of one, or it has been freed", uintptr(h))
	switch {
	case h == about.null:
		reason = "it is " + about.nullName
	case k == commKind && (h == mpiCommWorld || h == mpiCommSelf):
		return errNotRunning()
	}
	return about.class.Errorf("invalid %s: %s", about.name, reason)
}

// table holds the objects of one kind. Finding one takes no lock.
//
// The number of slots is a power of two, and each new use of a slot adds that to
// its serial number. A slot whose numbers have run out rests until no other is
// vacant. So a freed handle stays invalid for tens of millions of creations.
type table[T any] struct {
	kind  kind
	slots atomic.Pointer[[]slot[T]]
	mu    sync.Mutex
	// These have the next handle of each vacant slot, and room for all.
	spare, resting []handle
}

type slot[T any] struct {
	handle handle // 0 while vacant
	object *T
}

// find returns nil if h names nothing.
func (t *table[T]) find(h handle) *T {
	if slots := t.slots.Load(); slots != nil {
		if s := slotOf(*slots, h); s.handle == h {
			return s.object
		}
	}
	return nil
}

func slotOf[T any](slots []slot[T], h handle) *slot[T] { return &slots[int(h)&(len(slots)-1)] }

func (t *table[T]) get(h handle) (*T, error) {
	if object := t.find(h); object != nil {
		return object, nil
	}
	return nil, t.kind.invalid(h)
}

func (t *table[T]) all() []slot[T] {
	if t.slots.Load() == nil {
		t.slots.Store(new(make([]slot[T], predefinedHandles)))
	}
	return *t.slots.Load()
}

// define gives a predefined handle its object, or with nil takes it away.
func (t *table[T]) define(h handle, object *T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.all()[h] = slot[T]{h, object}
}

func (t *table[T]) add(object *T) handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.occupy()
	s.object = object
	return s.handle
}

func (t *table[T]) remove(h handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.find(h) != nil {
		t.vacate(h).object = nil
	}
}

// occupy and vacate leave the locking, and the slot's object, to their caller.
func (t *table[T]) occupy() *slot[T] {
	if len(t.spare) == 0 {
		t.refill()
	}
	return t.occupySpare()
}

func (t *table[T]) occupySpare() *slot[T] {
	h := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	s := slotOf(*t.slots.Load(), h)
	s.handle = h
	return s
}

func (t *table[T]) vacate(h handle) *slot[T] {
	slots := *t.slots.Load()
	s := slotOf(slots, h)
	s.handle = 0
	if next := h + handle(len(slots)); next>>serialBits == h>>serialBits {
		t.spare = queue.Extend(t.spare, next)
	} else {
		t.resting = queue.Extend(t.resting, t.handleOf(next))
	}
	return s
}

func (t *table[T]) handleOf(serial handle) handle {
	return handle(t.kind)<<serialBits | serial&serialMask
}

// refill finds vacant slots, if need be by doubling the table. Each slot then
// becomes two: one keeps its handle, and the other goes on from its serial number.
func (t *table[T]) refill() {
	if len(t.resting) > 0 {
		t.spare, t.resting = t.resting, t.spare
		return
	}
	old := t.all()
	if len(old) == maxSlots {
		Abort(mpiErrNoMem, fmt.Sprintf("MPI_ERR_NO_MEM: the program holds %d handles of the kind %q: free some", len(old)-predefinedHandles, kinds[t.kind].name))
	}
	slots := make([]slot[T], 2*len(old))
	t.spare, t.resting = make([]handle, 0, len(slots)), make([]handle, 0, len(slots))
	for i, s := range slices.Backward(old) {
		serial := s.handle
		if i < predefinedHandles {
			serial = handle(i)
		}
		*slotOf(slots, serial) = s
		t.spare = append(t.spare, t.handleOf(serial+handle(len(old))))
	}
	t.slots.Store(&slots)
}

// freeable returns the object that a call is to free.
func (t *table[T]) freeable(h handle) (*T, error) {
	object, err := t.get(h)
	if about := &kinds[t.kind]; err == nil && h.predefined() {
		return nil, about.class.Errorf("invalid %s: a predefined one cannot be freed", about.name)
	}
	return object, err
}

// free removes the object, and sets its handle to null.
func (t *table[T]) free(h *handle) error {
	_, err := t.freeable(*h)
	if err == nil {
		t.remove(*h)
		*h = kinds[t.kind].null
	}
	return err
}
