package shm

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The ways in which a copy to or from a [Process] fails.
var (
	// ErrDenied means that the host does not allow the copy, so that the data must go another way.
	ErrDenied = errors.New("the host denies access to the other process's memory")
	// ErrFault means that the memory on one side is not mapped, or cannot be written.
	ErrFault = errors.New("a buffer is not all valid memory")
	// ErrGone means that the other process has ended.
	ErrGone = errors.New("the other process has ended")
)

// Identity lets another process of the host [Attach] to this one. It holds the
// process's number, the address of a random token, and that token, in 8 bytes each.
type Identity [24]byte

// token tells this process from one that has its number in another namespace.
var token [8]byte

// Self returns this process's identity.
var Self = sync.OnceValue(func() (id Identity) {
	_, _ = rand.Read(token[:]) // it never fails
	binary.LittleEndian.PutUint64(id[0:], uint64(os.Getpid()))
	if !underValgrind() { // without the address no peer can attach
		binary.LittleEndian.PutUint64(id[8:], Address(token[:]))
	}
	copy(id[16:], token[:])
	return id
})

// underValgrind reports that Valgrind runs this process. It cannot see what another
// process writes here, and would take such memory to be uninitialised.
func underValgrind() bool { return strings.Contains(os.Getenv("LD_PRELOAD"), "/vgpreload_core-") }

// Address is where buf begins, for another process to read or write. Buf must not
// lie on a goroutine's stack, which moves, and must be kept alive meanwhile.
func Address(buf []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(buf)))) }

// Process is another process of the host, whose ordinary memory the kernel copies
// for this one. Its methods may be called from any goroutine. They keep their
// thread from Go's scheduler, so each call should move a few megabytes at most.
type Process struct{ pid uintptr }

// Span is a part of a [Process]'s memory.
type Span struct{ Address, Length uint64 }

// maxSpans is the kernel's limit for one call.
const maxSpans = 1024

// Attach proves that this process can read and write the one with that identity.
// Its error always wraps [ErrDenied].
func Attach(id Identity) (*Process, error) {
	if !SurvivesAttach() {
		return nil, fmt.Errorf("%w: a seccomp filter may kill the caller", ErrDenied)
	}
	p := &Process{pid: uintptr(binary.LittleEndian.Uint64(id[0:]))}
	address := binary.LittleEndian.Uint64(id[8:])
	var found [len(token)]byte
	err := p.Read(found[:], address)
	if err == nil && found != [len(token)]byte(id[16:]) {
		err = errors.New("its number names another process here")
	}
	if err == nil {
		err = p.Write(address, found[:])
	}
	switch {
	case err == nil:
		return p, nil
	case errors.Is(err, ErrDenied):
		return nil, err
	}
	return nil, fmt.Errorf("%w: %s", ErrDenied, err.Error())
}

// Read fills dst from an address of the process.
func (p *Process) Read(dst []byte, address uint64) error {
	return p.move(unix.SYS_PROCESS_VM_READV, dst, address)
}

// Write stores src at an address of the process.
func (p *Process) Write(address uint64, src []byte) error {
	return p.move(unix.SYS_PROCESS_VM_WRITEV, src, address)
}

// Gone reports that the process has ended.
func (p *Process) Gone() bool {
	var probe [1]byte
	_, errno := p.syscall(unix.SYS_PROCESS_VM_READV, probe[:], []Span{{0, 1}})
	return errno == unix.ESRCH
}

// ReadSpans fills dst from spans, whose lengths add up to its own.
func (p *Process) ReadSpans(dst []byte, spans []Span) error {
	return p.moveSpans(unix.SYS_PROCESS_VM_READV, dst, spans)
}

// WriteSpans stores src in spans, whose lengths add up to its own.
func (p *Process) WriteSpans(spans []Span, src []byte) error {
	return p.moveSpans(unix.SYS_PROCESS_VM_WRITEV, src, spans)
}

// maxMove stays below the 2 GiB at which the kernel cuts a call short.
const maxMove = 1 << 30

func (p *Process) move(trap uintptr, local []byte, address uint64) error {
	for len(local) > 0 {
		n := min(len(local), maxMove)
		if err := p.call(trap, local[:n], []Span{{address, uint64(n)}}); err != nil {
			return err
		}
		local = local[n:]
		address += uint64(n)
	}
	return nil
}

func (p *Process) moveSpans(trap uintptr, local []byte, spans []Span) error {
	for len(spans) > 0 {
		count, size := 1, spans[0].Length
		for count < min(len(spans), maxSpans) && size+spans[count].Length <= maxMove {
			size += spans[count].Length
			count++
		}
		var err error
		if count == 1 {
			err = p.move(trap, local[:size], spans[0].Address)
		} else {
			err = p.call(trap, local[:size], spans[:count])
		}
		if err != nil {
			return err
		}
		local, spans = local[size:], spans[count:]
	}
	return nil
}

func (p *Process) syscall(trap uintptr, local []byte, spans []Span) (moved int, errno unix.Errno) {
	here := unix.Iovec{Base: unsafe.SliceData(local), Len: uint64(len(local))}
	n, _, errno := unix.RawSyscall6(trap, p.pid,
		uintptr(unsafe.Pointer(&here)), 1, uintptr(unsafe.Pointer(&spans[0])), uintptr(len(spans)), 0)
	return int(n), errno
}

func (p *Process) call(trap uintptr, local []byte, spans []Span) error {
	n, errno := p.syscall(trap, local, spans)
	switch {
	case errno == 0 && n == len(local):
		return nil
	case errno == 0 || errno == unix.EFAULT: // the kernel stops short at a bad page
		return ErrFault
	case errno == unix.ESRCH:
		return ErrGone
	}
	return ErrDenied
}
