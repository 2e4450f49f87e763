package progress

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Events are the conditions of a descriptor.
type Events uint32

// The conditions that can be watched. Hangup is reported whether asked for or not.
const (
	Readable Events = unix.EPOLLIN
	Writable Events = unix.EPOLLOUT
	Hangup   Events = unix.EPOLLHUP | unix.EPOLLERR
)

// poller is the set of watched descriptors.
//
// It sleeps in Go's own poller, because a goroutine that blocks in a system
// call holds up the others for milliseconds when there is one thread to run
// them. Go watches gate, and gate watches the set only during a sleep, so that
// traffic wakes no idle thread while a waiter spins.
type poller struct {
	set         int
	gate        *os.File
	raw         syscall.RawConn
	handlers    map[int32]func(Events)
	ready       [64]unix.EpollEvent
	peeked      [1]unix.EpollEvent // the sleeper's, who has no lock
	interrupted atomic.Bool
	opened      bool
	openErr     error
	openGate    func(uintptr) bool
	shutGate    func(uintptr)
}

func newPoller() (*poller, error) {
	set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create an epoll set: %w", err)
	}
	gate, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create an epoll set: %w", err), unix.Close(set))
	}
	err = errors.Join(unix.EpollCtl(gate, unix.EPOLL_CTL_ADD, set, &unix.EpollEvent{}), unix.SetNonblock(gate, true))
	p := &poller{set: set, gate: os.NewFile(uintptr(gate), "epoll"), handlers: map[int32]func(Events){}}
	if err == nil {
		p.raw, err = p.gate.SyscallConn()
	}
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	p.openGate = func(gate uintptr) (done bool) {
		if p.opened {
			return true
		}
		p.opened = true
		p.openErr = unix.EpollCtl(int(gate), unix.EPOLL_CTL_MOD, set, &unix.EpollEvent{Events: unix.EPOLLIN})
		// Opening raises no edge for what is ready already, if the gate has woken before.
		ready, _ := unix.EpollWait(set, p.peeked[:], 0)
		return p.openErr != nil || ready > 0
	}
	p.shutGate = func(gate uintptr) {
		p.openErr = errors.Join(p.openErr, unix.EpollCtl(int(gate), unix.EPOLL_CTL_MOD, set, &unix.EpollEvent{}))
	}
	return p, nil
}

func (p *poller) setDeadline(t time.Time) {
	p.interrupted.Store(false)
	_ = p.gate.SetReadDeadline(t) // fails only once closed
}

func (p *poller) interrupt() {
	p.interrupted.Store(true)
	_ = p.gate.SetReadDeadline(epoch) // fails only once closed
}

// sleep waits for a descriptor, an interrupt or the deadline.
func (p *poller) sleep() (expired bool, err error) {
	p.opened, p.openErr = false, nil
	err = p.raw.Read(p.openGate)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		expired, err = !p.interrupted.Load(), nil
	}
	if p.opened {
		err = errors.Join(err, p.raw.Control(p.shutGate), p.openErr)
	}
	return expired, err
}

func (p *poller) close() error {
	if p.handlers == nil {
		return nil
	}
	p.handlers = nil
	return errors.Join(p.gate.Close(), unix.Close(p.set))
}

// Watch has handler called, with the engine locked, for as long as fd is in one
// of the given conditions. Watching it again replaces both.
func (e *Engine) Watch(fd int, events Events, handler func(Events)) error {
	p := e.poller
	if e.err != nil {
		return e.err
	}
	op := unix.EPOLL_CTL_ADD
	if p.handlers[int32(fd)] != nil {
		op = unix.EPOLL_CTL_MOD
	}
	if err := unix.EpollCtl(p.set, op, fd, &unix.EpollEvent{Events: uint32(events), Fd: int32(fd)}); err != nil {
		return fmt.Errorf("watch a descriptor: %w", err)
	}
	p.handlers[int32(fd)] = handler
	return nil
}

// Unwatch undoes Watch, if it was called. Call it before closing fd.
func (e *Engine) Unwatch(fd int) {
	if p := e.poller; p.handlers[int32(fd)] != nil {
		delete(p.handlers, int32(fd))
		_ = unix.EpollCtl(p.set, unix.EPOLL_CTL_DEL, fd, nil) // cannot fail for a watched descriptor
	}
}

// PollDescriptors calls the handlers of the descriptors that are ready, and
// returns their number. The engine does so after a sleep, and now and then.
func (e *Engine) PollDescriptors() int {
	p := e.poller
	if e.err != nil {
		return 0
	}
	n, err := unix.EpollWait(p.set, p.ready[:], 0)
	if err != nil {
		if !errors.Is(err, unix.EINTR) {
			e.Fail(fmt.Errorf("poll descriptors: %w", err))
		}
		return 0
	}
	for _, event := range p.ready[:n] {
		if handler := p.handlers[event.Fd]; handler != nil && e.err == nil {
			handler(Events(event.Events))
		}
	}
	e.worked += uint(n)
	return n
}
