//go:build libmpi

package main

/*
#include <stdio.h>
#include "../internal/glue/mpi_glue.h"

extern char **environ;

static void reduce(uintptr_t op, uintptr_t type, uintptr_t to, uintptr_t a, uintptr_t b, size_t bytes) {
	gomca_reduce_wide((MPI_Op)op, (MPI_Datatype)type, (char *)to, (char *)a, (char *)b, bytes);
}
*/
import "C"

import (
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/gomca/gomca/abi/internal/cabi"
	"github.com/gomca/gomca/internal/child"
	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/mca/progress"
)

func init() {
	child.SpawnerThread = (*atomic.Int32)(unsafe.Pointer(&C.gomca_spawner))
	core.HostThreads = func() int { return int(C.gomca_program_threads()) }
	cabi.SitesWanted = (*atomic.Int32)(unsafe.Pointer(&C.gomca_sites_wanted))
}

// host is the C side of the process, as package cabi needs it.
type host struct{}

func (host) Facts() *cabi.Facts { return (*cabi.Facts)(unsafe.Pointer(&C.gomca_facts)) }

func (host) Call(function uintptr, a [6]uintptr) int {
	type word = C.uintptr_t
	return int(C.gomca_call(word(function), word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(a[4]), word(a[5])))
}

func (host) HandleLater(function, object uintptr, code int) {
	C.gomca_handle_later(C.uintptr_t(function), C.uintptr_t(object), C.int(code))
}

func (host) ReduceWide(op, datatype uintptr, dst, a, b []byte) {
	at := func(b []byte) C.uintptr_t { return C.uintptr_t(elem.Address(b)) }
	C.reduce(C.uintptr_t(op), C.uintptr_t(datatype), at(dst), at(a), at(b), C.size_t(len(dst)))
}

func (host) UnshareAtFork(mem []byte, file *os.File, offset int) error {
	if errno := C.gomca_unshare_at_fork(C.uintptr_t(elem.Address(mem)), C.size_t(len(mem)), C.int(file.Fd()), C.size_t(offset)); errno != 0 {
		return syscall.Errno(errno)
	}
	return nil
}

func (host) Environ() (all []string) {
	for next := C.environ; next != nil && *next != nil; next = (**C.char)(unsafe.Add(unsafe.Pointer(next), unsafe.Sizeof(next))) {
		all = append(all, C.GoString(*next))
	}
	return all
}

func (host) FlushOutput() { C.fflush(C.stdout) }

//export gomcaStarted
func gomcaStarted() { cabi.Start(host{}) }

//export gomcaCallers
func gomcaCallers(threads C.int) { progress.HostThreads(int(threads)) }

//export gomcaExiting
func gomcaExiting() { cabi.Exiting() }

//export gomcaEnter
func gomcaEnter(call C.int, arguments, site C.uintptr_t) C.int {
	if observe.On {
		return C.int(cabi.EnterObserved(int(call), uintptr(arguments), uintptr(site)))
	}
	return C.int(cabi.Enter(int(call), uintptr(arguments)))
}
