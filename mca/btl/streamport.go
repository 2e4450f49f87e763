package btl

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"
	"time"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

// On a stream port each frame is the length of its body (4 bytes), its header
// and its body. A last one, of length goodbye, tells a close from a death.
const (
	framePrefix = 4 + HeaderSize
	goodbye     = math.MaxUint32

	portBuffer = 256 << 10 // a direction is full at this many bytes
	portLinger = time.Second
)

var errNoGoodbye = errors.New("the stream ended before its peer had closed it")

// streamPort is a port over a stream, with a goroutine for each direction.
type streamPort struct {
	stream  io.ReadWriteCloser
	taken   []byte // from in, by Poll
	offset  int    // of the first byte of taken that has not been delivered
	flushed chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	in, out []byte
	ended   error // why nothing will follow in
	refused bool  // by Send, since the last Poll
	closing bool
	wake    func()
}

func newStreamPort(stream io.ReadWriteCloser) *streamPort {
	p := &streamPort{stream: stream, flushed: make(chan struct{}), wake: func() {}}
	p.changed.L = &p.mu
	go p.read()
	go p.write()
	return p
}

func (p *streamPort) Send(frames []Frame) (n int, _ error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ; n < len(frames) && len(p.out) < portBuffer; n++ {
		f := &frames[n]
		p.out = binary.LittleEndian.AppendUint32(p.out, uint32(len(f.Body)))
		p.out = append(append(p.out, f.Header[:]...), f.Body...)
	}
	p.refused = p.refused || n < len(frames)
	p.changed.Broadcast()
	return n, nil
}

func (p *streamPort) write() {
	defer close(p.flushed)
	var batch []byte
	for last := false; !last; {
		p.mu.Lock()
		for len(p.out) == 0 {
			p.changed.Wait()
		}
		batch, p.out, last = p.out, batch[:0], p.closing
		if p.refused {
			p.wake()
		}
		p.mu.Unlock()
		_, _ = p.stream.Write(batch) // read finds out how the peer ended
	}
}

func (p *streamPort) read() {
	piece := make([]byte, 64<<10)
	for over := false; !over; {
		n, err := p.stream.Read(piece)
		if errors.Is(err, io.EOF) {
			err = errNoGoodbye
		}
		p.mu.Lock()
		p.in, p.ended = append(p.in, piece[:n]...), err
		p.wake()
		for len(p.in) >= portBuffer && !p.closing {
			p.changed.Wait()
		}
		over = err != nil || p.closing
		p.mu.Unlock()
	}
}

// front returns the length that the next frame claims, and whether all of it,
// or enough to refuse it, has been taken.
func (p *streamPort) front() (length uint32, ready bool) {
	rest := p.taken[p.offset:]
	if len(rest) < framePrefix {
		return 0, false
	}
	length = binary.LittleEndian.Uint32(rest)
	return length, length > maxWrappedBody || len(rest) >= framePrefix+int(length)
}

func (p *streamPort) Poll(deliver func(Frame) bool) (n int, ended error) {
	p.mu.Lock()
	if _, ready := p.front(); !ready {
		ended = p.ended
		if len(p.in) > 0 {
			p.taken, p.offset, p.in = append(append(p.taken[:0], p.taken[p.offset:]...), p.in...), 0, p.in[:0]
			p.changed.Broadcast()
		}
	}
	p.refused = p.refused && len(p.out) >= portBuffer
	p.mu.Unlock()
	for ; ; n++ {
		length, ready := p.front()
		switch {
		case !ready:
			return n, ended
		case length == goodbye:
			return n, io.EOF
		case length > maxWrappedBody:
			return n, errkey.BadFrame.Errorf("%w: a frame of %d bytes", mca.ErrProtocol, length)
		}
		frame := p.taken[p.offset:][:framePrefix+int(length)]
		if !deliver(Frame{Header: Header(frame[4:]), Body: frame[framePrefix:]}) {
			return n, nil
		}
		p.offset += len(frame)
	}
}

func (p *streamPort) Arm(wake func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wake = wake
	_, ready := p.front()
	return !ready && len(p.in) == 0 && p.ended == nil && (!p.refused || len(p.out) >= portBuffer)
}

func (p *streamPort) Close() error {
	p.mu.Lock()
	p.out = append(binary.LittleEndian.AppendUint32(p.out, goodbye), make([]byte, HeaderSize)...)
	p.closing, p.wake = true, func() {}
	p.changed.Broadcast()
	p.mu.Unlock()
	select {
	case <-p.flushed:
	case <-time.After(portLinger):
	}
	return p.stream.Close()
}
