package device

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Alarm rings once for each time that it is set, so that traffic wakes no
// thread while a waiter spins.
type Alarm struct {
	file       *os.File // the epoll set, in Go's poller
	set, timer int
	descriptor int
	stopped    chan struct{}
	wasSet     atomic.Bool // orders a ring after what its setter had written
}

// NewAlarm returns an alarm on a descriptor, or on none if that is negative. It
// calls ring from a goroutine of its own.
func NewAlarm(descriptor int, ring func(readable bool)) (*Alarm, error) {
	set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create an epoll set: %w", err)
	}
	// Go's own timers cannot wait for less than a millisecond.
	timer, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create a timer: %w", err), unix.Close(set))
	}
	a := &Alarm{set: set, timer: timer, descriptor: descriptor, stopped: make(chan struct{})}
	err = errors.Join(unix.SetNonblock(set, true), a.control(unix.EPOLL_CTL_ADD, timer, unix.EPOLLIN|unix.EPOLLET))
	if descriptor >= 0 {
		err = errors.Join(err, a.control(unix.EPOLL_CTL_ADD, descriptor, unix.EPOLLONESHOT))
	}
	a.file = os.NewFile(uintptr(set), "alarm")
	go a.listen(ring)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("watch a device: %w", err), a.Close())
	}
	return a, nil
}

func (a *Alarm) control(op, fd int, events uint32) error {
	return unix.EpollCtl(a.set, op, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

func (a *Alarm) listen(ring func(readable bool)) {
	defer close(a.stopped)
	raw, err := a.file.SyscallConn()
	if err != nil {
		return // closed already
	}
	var ready [2]unix.EpollEvent
	_ = raw.Read(func(set uintptr) (done bool) { // ends when the file is closed
		n, _ := unix.EpollWait(int(set), ready[:], 0) // does not wait, so it is not interrupted
		for _, event := range ready[:max(n, 0)] {
			if a.wasSet.Load() {
				ring(int(event.Fd) == a.descriptor)
			}
		}
		return false
	})
}

// Set has the alarm ring when the descriptor is readable, and after nap unless
// that is zero.
func (a *Alarm) Set(nap time.Duration) (err error) {
	a.wasSet.Store(true)
	if a.descriptor >= 0 {
		err = a.control(unix.EPOLL_CTL_MOD, a.descriptor, unix.EPOLLIN|unix.EPOLLONESHOT)
	}
	if nap > 0 && err == nil {
		err = unix.TimerfdSettime(a.timer, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(nap))}, nil)
	}
	return err
}

// Close returns once the alarm will ring no more.
func (a *Alarm) Close() error {
	err := a.file.Close()
	<-a.stopped
	return errors.Join(err, unix.Close(a.timer))
}
