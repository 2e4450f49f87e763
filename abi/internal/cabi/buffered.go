package cabi

import (
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/runtime/core"
)

// room is a buffer for buffered sends. The core makes its own copies, so the
// program's memory is only kept to be given back.
type room struct {
	mu    sync.Mutex // guards the setting of limit
	limit *core.SendBuffer
	given address
}

// roomOwner is a communicator, a session or the process.
type roomOwner interface {
	base.Owner
	sendRoom() (*room, error)
}

type wholeProcess struct{ room }

var processRoom wholeProcess

func (*wholeProcess) Base() *object { return nil }

func (w *wholeProcess) sendRoom() (*room, error) {
	p, err := process()
	if err != nil {
		return nil, err
	}
	return w.of(p.SendBuffer()), nil
}

func (c *communicator) sendRoom() (*room, error) { return c.room.of(c.p2p.SendBuffer()), nil }

func (s *session) sendRoom() (*room, error) {
	_, err := process()
	return &s.room, err
}

func (r *room) of(limit *core.SendBuffer) *room {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.limit == nil {
		r.limit = limit
	}
	return r
}

func attach(to roomOwner, memory address, size int) error {
	r, err := to.sendRoom()
	switch {
	case err != nil:
		return err
	case memory == mpiBufferAutomatic:
		size = core.Automatic
	case memory.null() && size > 0:
		return errNullBuffer
	}
	err = r.limit.Attach(size)
	if err == nil {
		r.given = memory
	}
	return err
}

func detach(from roomOwner, memory *address, size number) error {
	r, err := from.sendRoom()
	if err != nil {
		return err
	}
	bytes, err := r.limit.Detach()
	if bytes == core.Automatic {
		bytes = 0
	}
	if err == nil {
		*memory = r.given
		size.set(bytes)
	}
	return err
}

// flush waits if it has no request to fill in.
func flush(of roomOwner, out *handle) error {
	r, err := of.sendRoom()
	switch {
	case err != nil:
	case out != nil:
		err = hand(of.Base(), r.limit.Flush(), out)
	default:
		_, err = r.limit.Flush().Wait()
	}
	return err
}
