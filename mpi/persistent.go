package mpi

import "github.com/gomca/gomca/internal/core"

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
