package core

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/shm"
)

// Automatic is the size of a buffer that has room for any messages.
const Automatic = math.MaxInt

// SendBuffer is the room for the messages of buffered sends. It is only a limit:
// the copies are Go's memory, and a message takes no more than its length.
type SendBuffer struct {
	process  *Process
	attached bool
	size     int
	used     int
	messages int
	flushes  []Task
}

// SendBuffer serves the communicators that have none attached.
func (p *Process) SendBuffer() *SendBuffer { return p.adopt(&p.sendBuffer) }

// SendBuffer is the communicator's own.
func (c *Comm) SendBuffer() *SendBuffer { return c.process.adopt(&c.sendBuffer) }

// NewSendBuffer returns one for some communicators to share.
func (p *Process) NewSendBuffer() *SendBuffer { return &SendBuffer{process: p} }

// ShareSendBuffer has b, while it is attached, serve before the process's. Call
// it before the communicator's first use.
func (c *Comm) ShareSendBuffer(b *SendBuffer) { c.shared = b }

func (p *Process) adopt(b *SendBuffer) *SendBuffer {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	if b.process == nil {
		b.process = p
	}
	return b
}

// Attach gives the buffer a size.
func (b *SendBuffer) Attach(size int) error {
	b.process.Engine.Lock()
	defer b.process.Engine.Unlock()
	switch {
	case size < 0:
		return fmt.Errorf("%w: a buffer cannot have %d bytes", ErrCount, size)
	case b.attached:
		return fmt.Errorf("%w: one is attached already", ErrBuffer)
	}
	b.attached, b.size = true, size
	return nil
}

// Flush returns a request that ends when the buffer is empty.
func (b *SendBuffer) Flush() Request {
	b.process.Engine.Lock()
	defer b.process.Engine.Unlock()
	task := b.process.NewTask()
	if b.messages == 0 {
		task.End(nil)
	} else {
		b.flushes = append(b.flushes, task)
		task.op.trackFlush()
	}
	return task.Request()
}

var errNoSendBuffer = fmt.Errorf("%w: none is attached for buffered sends", ErrBuffer)

// Detach undoes Attach, waits until the buffer is empty, and returns its size.
func (b *SendBuffer) Detach() (size int, err error) {
	b.process.Engine.Lock()
	size, attached := b.size, b.attached
	b.attached = false
	b.process.Engine.Unlock()
	if !attached {
		return 0, errNoSendBuffer
	}
	_, err = b.Flush().Wait()
	return size, err
}

// reserve needs the lock.
func (b *SendBuffer) reserve(size int) error {
	if b.attached && size > b.size-b.used {
		b.process.Engine.Turn()
	}
	switch {
	case !b.attached:
		return errNoSendBuffer
	case size > b.size-b.used:
		return fmt.Errorf("%w: a buffered send of %d bytes finds %d free, of the %d attached", ErrBuffer, size, max(b.size-b.used, 0), b.size)
	}
	b.used += size
	b.messages++
	return nil
}

func (b *SendBuffer) vacate(size int) {
	b.used -= size
	b.messages--
	if b.messages == 0 {
		for _, flush := range b.flushes {
			flush.End(nil)
		}
		b.flushes = nil
	}
}

// staged is a packed copy of a message.
type staged struct {
	bytes   []byte
	request pml.Request // of a buffered send
	room    *SendBuffer
	owner   Request // the buffered send's, if that can be cancelled
	comm    *Comm
}

// spareStaged is indexed by sizeClass.
var spareStaged [bits.UintSize]sync.Pool

func sizeClass(size int) int { return bits.Len(uint(size)) }

// stage needs the lock, and lets go of it while it copies.
func (c *Comm) stage(buf *mca.Buffer) (*staged, error) {
	c.engine.Unlock()
	defer c.engine.Lock()
	size := buf.Size()
	s, ok := spareStaged[sizeClass(size)].Get().(*staged)
	if !ok || cap(s.bytes) < size {
		if err := shm.CheckSize(size); err != nil {
			return nil, fmt.Errorf("%w: the message needs a copy: %w", ErrCount, err)
		}
		s = &staged{bytes: make([]byte, size)}
	}
	s.bytes = s.bytes[:size]
	buf.Read(s.bytes, 0)
	return s, nil
}

func (s *staged) release() {
	if s != nil {
		spareStaged[sizeClass(len(s.bytes))].Put(s)
	}
}

// Completed ends a buffered send.
func (s *staged) Completed() {
	delete(s.comm.buffered, s)
	s.room.vacate(len(s.bytes))
	s.tellOwner()
	s.release()
}

// ibsend returns a request that has ended. Call it unlocked.
func (c *Comm) ibsend(buf *mca.Buffer, dest, tag int) Request {
	c.engine.Lock()
	defer c.engine.Unlock()
	to, err := c.envelope(pml.SendBuffered, dest, tag)
	if err != nil {
		return Failed(err)
	}
	return c.sendBuffered(buf, to)
}

// sendBuffered needs the lock, and lets go of it while it copies.
func (c *Comm) sendBuffered(buf *mca.Buffer, to pml.Envelope) Request {
	if to.Peer == ProcNull {
		return c.process.sentOperation().handle()
	}
	room, size := &c.sendBuffer, buf.Size()
	if !room.attached && c.shared != nil {
		room = c.shared
	}
	if !room.attached {
		room = &c.process.sendBuffer
	}
	if err := room.reserve(size); err != nil {
		return Failed(err)
	}
	if buf.Layout == nil && c.engine.Err() == nil && c.pml.TrySend(to, buf.Bytes) {
		room.vacate(size)
		return c.process.sentOperation().handle()
	}
	s, err := c.stage(buf)
	err = cmp.Or(err, c.process.Err(), c.halted)
	if err != nil {
		room.vacate(size)
		return Failed(err)
	}
	s.room, s.request = room, pml.Request{Op: pml.SendBuffered, Envelope: to, Buffer: mca.Buffer{Bytes: s.bytes}}
	s.request.Completion.Then = s
	if c.buffered == nil {
		c.buffered = map[*staged]bool{}
	}
	s.comm, c.buffered[s] = c, true
	r := c.bufferedRequest(s)
	if c.checked {
		r.op.track()
		c.process.checker.Post(&s.request, nil, c.peers)
	} else {
		c.pml.Post(&s.request)
	}
	return r
}
