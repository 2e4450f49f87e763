//go:build libmpi

package main

// #include "../internal/glue/shmem_glue.h"
import "C"

import (
	"os"
	"syscall"
	"unsafe"

	"github.com/gomca/gomca/abi/internal/cshmem"
)

// These do not compile unless Go's structs have the sizes of C's.
var (
	_ [C.sizeof_struct_osh_routine]byte = [unsafe.Sizeof(cshmem.Routine{})]byte{}
	_ [C.sizeof_struct_osh_group]byte   = [unsafe.Sizeof(cshmem.Group{})]byte{}
	_ [C.sizeof_struct_osh_direct]byte  = [unsafe.Sizeof(cshmem.Direct{})]byte{}
	_ [C.sizeof_struct_osh_window]byte  = [unsafe.Sizeof(cshmem.Window{})]byte{}
)

func init() {
	cshmem.Glue.Direct = (*cshmem.Direct)(unsafe.Pointer(&C.osh_direct))
	cshmem.Glue.Variables = variables
	cshmem.Glue.Remap = remap
}

func variables() []byte {
	var length C.size_t
	begin := C.osh_find_variables(&length)
	return unsafe.Slice((*byte)(begin), length)
}

func remap(file *os.File, offset int) error {
	if errno := C.osh_share_variables(C.int(file.Fd()), C.size_t(offset)); errno != 0 {
		return os.NewSyscallError("share the program's variables", syscall.Errno(errno))
	}
	return nil
}
