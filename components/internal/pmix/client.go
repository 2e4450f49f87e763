//go:build pmix && cgo

// Package pmix binds the client side of libpmix, for bootstrap/pmix. A process has one client.
package pmix

/*
// Only the header is needed, since the library is loaded when the component opens.
#cgo LDFLAGS: -ldl -Wl,--as-needed
#cgo pkg-config: pmix
#include <stdlib.h>
#include "glue.h"
*/
import "C"

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/mca/errkey"
)

var library = clib.Library{Key: errkey.PMIxLoad, Open: func(path string, why []byte) bool {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	return C.glue_load(name, (*C.char)(unsafe.Pointer(&why[0])), C.size_t(len(why))) != 0
}}

// Status is an error of the library's.
type Status C.pmix_status_t

// ErrTimeout means that the server has given up a call.
const ErrTimeout Status = C.PMIX_ERR_TIMEOUT

func (s Status) Error() string { return C.GoString(C.glue_status_text(C.pmix_status_t(s))) }

func check(call string, status C.pmix_status_t) error {
	if status == C.PMIX_SUCCESS {
		return nil
	}
	return errkey.PMIxCall.Errorf("%s: %w", call, Status(status))
}

// WholeJob stands in for a rank, for what is true of all.
const WholeJob = C.PMIX_RANK_WILDCARD

// The keys of numbers that a server provides.
const (
	JobSize      = C.PMIX_JOB_SIZE
	UniverseSize = C.PMIX_UNIV_SIZE
	AppNumber    = C.PMIX_APPNUM
)

// Client is the connection to the launcher's server.
type Client struct {
	Rank int
	// Lost is closed if the server goes away.
	Lost <-chan struct{}

	alarm *os.File // the library's thread writes to it then
}

// Connect loads the library from path, and connects to the server that the environment names.
func Connect(path string) (*Client, error) {
	if err := library.Load(path); err != nil {
		return nil, err
	}
	heard, alarm, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe (see ulimit -n): %w", err)
	}
	lost := make(chan struct{})
	go func() {
		defer heard.Close()
		if n, _ := heard.Read(make([]byte, 1)); n > 0 {
			close(lost)
		}
	}()
	var rank C.pmix_rank_t
	if err := check("PMIx_Init", C.glue_init(C.int(alarm.Fd()), &rank)); err != nil {
		alarm.Close()
		return nil, err
	}
	return &Client{Rank: int(rank), Lost: lost, alarm: alarm}, nil
}

// Put publishes data, which must not be empty. A Fence takes it to the others.
func (*Client) Put(key string, data []byte) error {
	name := C.CString(key)
	defer C.free(unsafe.Pointer(name))
	return check("PMIx_Put", C.glue_put(name, unsafe.Pointer(&data[0]), C.size_t(len(data))))
}

// Fence waits for every rank, and collects what they have Put.
func (*Client) Fence() error { return check("PMIx_Fence", C.glue_fence()) }

// Bytes returns what a rank has Put.
func (*Client) Bytes(rank int, key string) ([]byte, error) {
	name := C.CString(key)
	defer C.free(unsafe.Pointer(name))
	var object C.pmix_byte_object_t
	if err := check("PMIx_Get", C.glue_get_bytes(C.pmix_rank_t(rank), name, &object)); err != nil {
		return nil, err
	}
	defer C.free(unsafe.Pointer(object.bytes))
	return C.GoBytes(unsafe.Pointer(object.bytes), C.int(object.size)), nil
}

// Number returns what the server says of a rank, or of the WholeJob.
func (*Client) Number(rank int, key string) (int, error) {
	name := C.CString(key)
	defer C.free(unsafe.Pointer(name))
	var number C.uint32_t
	err := check("PMIx_Get of "+key, C.glue_get_number(C.pmix_rank_t(rank), name, &number))
	return int(number), err
}

// Abort asks the server to end the job.
func (*Client) Abort(status int, message string) error {
	text := C.CString(message)
	defer C.free(unsafe.Pointer(text))
	return check("PMIx_Abort", C.glue_abort(C.int(status), text))
}

// Close tells the server that the rank's exit is no failure.
func (c *Client) Close() error {
	defer c.alarm.Close()
	return check("PMIx_Finalize", C.glue_finalize())
}
