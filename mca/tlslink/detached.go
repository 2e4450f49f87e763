package tlslink

import (
	"os"
	"syscall"

	"github.com/gomca/gomca/mca/shm"
)

const (
	// batchSize is how much is encrypted for one write. It is small enough to stay in
	// the cache until the kernel has copied it.
	batchSize = 128 << 10
	// The input buffer doubles whenever a read fills it, from minInput to maxInput.
	minInput = 2 << 10
	maxInput = 128 << 10
)

// Detach gives the socket to a caller that polls it, and that from now on uses
// only Send and Recv, from one goroutine at a time.
func (c *Conn) Detach() *os.File {
	c.records.detached = true
	c.records.buffer = make([]byte, 0, minInput)
	return c.records.File
}

// Send is [shm.Send] with encryption. Some of the bytes that it has taken may be
// [Conn.Unsent], and go first in the next call.
func (c *Conn) Send(fd int, head, tail []byte) (n int, err error) {
	for {
		err := c.flush(fd)
		switch {
		case err != nil && n == 0:
			return 0, err
		case err != nil, len(head)+len(tail) == 0:
			return n, nil // an error comes again in the next call
		}
		room := batchSize
		for _, part := range [...]*[]byte{&head, &tail} {
			if len(*part) == 0 {
				continue
			}
			taken, err := c.tls.Write((*part)[:min(len(*part), room)])
			if err != nil {
				return n, explain(err)
			}
			*part = (*part)[taken:]
			room -= taken
			n += taken
		}
	}
}

// Unsent is how many encrypted bytes wait for room in the socket.
func (c *Conn) Unsent() int { return len(c.records.out) }

// flush returns an error unless nothing is left unsent.
func (c *Conn) flush(fd int) error {
	r := c.records
	if len(r.out) == 0 {
		return nil
	}
	n, err := shm.Send(fd, r.out, nil)
	r.out = r.out[:copy(r.out, r.out[n:])]
	if err == nil && len(r.out) > 0 {
		return syscall.EAGAIN
	}
	return err
}

// Recv is [shm.Recv] with decryption. Call it again for as long as [Conn.Buffered].
func (c *Conn) Recv(fd int, p []byte) (int, error) {
	if !c.buffered {
		if n, err := c.records.receive(fd); n == 0 {
			return 0, err
		}
		if !c.records.ready() {
			return 0, syscall.EAGAIN
		}
	}
	n, err := c.tls.Read(p)
	c.buffered = err == nil && (n == len(p) || c.records.ready())
	if err == nil || err == syscall.EAGAIN { //nolint:errorlint // never wrapped
		return n, err
	}
	_ = c.flush(fd) // TLS's alert, which tells the other end the cause
	return 0, explain(err)
}

// Buffered reports that Recv may have more to return, though the socket is empty.
func (c *Conn) Buffered() bool { return c.buffered }

// receive adds what the socket has to in, which holds less than a record.
func (r *records) receive(fd int) (int, error) {
	if len(r.buffer) == cap(r.buffer) && cap(r.buffer) < maxInput {
		r.buffer = make([]byte, 0, 2*cap(r.buffer))
	}
	if len(r.in) != len(r.buffer) {
		r.buffer = append(r.buffer[:0], r.in...)
	}
	n, err := shm.Recv(fd, r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer = r.buffer[:len(r.buffer)+n]
	r.in = r.buffer
	return n, err
}
