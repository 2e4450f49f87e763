package mpi

import "github.com/gomca/gomca/internal/runtime/core"

// Persistent is an operation whose arguments are fixed, and which can be started
// many times.
//
//	for range steps {
//		err = mpi.WaitAll(recv.Start(), send.Start())
//	}
type Persistent core.Persistent

// Start begins the operation. The request of the last start must have been
// waited for. An error surfaces at the wait.
func (p *Persistent) Start() Request { return Request((*core.Persistent)(p).Start()) }

// Free makes later starts fail. One that has begun goes on.
func (p *Persistent) Free() error { return (*core.Persistent)(p).Free() }

// SendInit prepares a [Send] of whatever buf holds at each start.
func SendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).SendInit(c, dest, tag)
}

// SsendInit prepares an [Ssend].
func SsendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).SsendInit(c, dest, tag)
}

// BsendInit prepares a [Bsend].
func BsendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).BsendInit(c, dest, tag)
}

// RsendInit prepares an [Rsend].
func RsendInit[T any](c *Comm, buf []T, dest, tag int) (*Persistent, error) {
	return ViewOf(buf).RsendInit(c, dest, tag)
}

// RecvInit prepares a [Recv].
func RecvInit[T any](c *Comm, buf []T, source, tag int) (*Persistent, error) {
	return ViewOf(buf).RecvInit(c, source, tag)
}
