//go:build ofi && cgo

package ofi

/*
#cgo nocallback ofi_step
#cgo nocallback ofi_send
#cgo noescape ofi_send
#include "glue.h"
*/
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
)

func (e *Endpoint) handle() C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(e.c))) }

func (e *Endpoint) Step(b *device.Batch, polls int) error {
	switch C.ofi_step(e.handle(), C.uintptr_t(b.Address()), C.int(polls)) {
	case C.BROKEN_QUEUE:
		return e.check(errkey.OFIPoll, "fi_cq_read", e.c.code)
	case C.FAILED_INJECT:
		return e.failure(errkey.OFITsend, "fi_tinjectdata", e.c.code)
	}
	return nil
}

func (e *Endpoint) Inject(peer int32, bits uint64, data []byte) bool {
	return len(data) <= int(e.c.inject_size) &&
		C.ofi_send(e.handle(), C.int32_t(peer), C.uint64_t(bits), (*C.uint8_t)(unsafe.SliceData(data)), C.size_t(len(data)), nil) == C.SENT
}

func (e *Endpoint) Cancel(r *device.Record) error {
	if code := C.ofi_cancel(e.handle(), C.uintptr_t(r.Address())); code < 0 && code != -C.FI_ENOENT && code != -C.FI_EAGAIN { // or it has matched
		return e.check(errkey.OFICancel, fmt.Sprint("fi_cancel for ", r), code)
	}
	return nil
}

func (e *Endpoint) Explain(r *device.Record) error {
	key, call := errkey.OFITrecv, "fi_trecv"
	if r.Kind < device.Recv {
		key, call = errkey.OFITsend, "fi_tsenddata"
	} else if r.Kind >= device.Peek {
		key, call = errkey.OFIPeek, "fi_trecvmsg with FI_PEEK"
	}
	return e.failure(key, fmt.Sprintf("%s for %s", call, r), C.int(r.Code))
}

// failure adds what the provider has said of an entry in the queue.
func (e *Endpoint) failure(key mca.Key, call string, code C.int) error {
	if words := C.GoString(&e.c.words[0]); words != "" && code == e.c.code {
		call += " (" + words + ")"
	}
	return e.check(key, call, code)
}

func (e *Endpoint) Descriptor() int { return e.descriptor }

func (e *Endpoint) Arm() (idle bool, err error) {
	if e.descriptor < 0 {
		return true, nil
	}
	code := C.ofi_try_wait(e.c)
	if code == -C.FI_EAGAIN || code == -C.FI_EINTR {
		return false, nil
	}
	return code == 0, e.check(errkey.OFIPoll, "fi_trywait", code)
}

func (e *Endpoint) PollsCheaply() bool { return e.provider == "shm" || !e.provider.isSoftware() }

func (e *Endpoint) Register(memory []byte) (uintptr, error) {
	var region *C.struct_fid_mr
	e.nextKey++
	code := C.fi_mr_reg(e.c.domain, unsafe.Pointer(&memory[0]), C.size_t(len(memory)), C.FI_SEND|C.FI_RECV, 0, e.nextKey, 0, &region, nil)
	if code == 0 && e.bindsRegions() {
		code = C.fi_mr_bind(region, &e.c.ep.fid, 0)
		if code == 0 {
			code = C.fi_mr_enable(region)
		}
		if code != 0 {
			C.fi_close(&region.fid)
		}
	}
	if code == 0 {
		e.regions = append(e.regions, region)
	}
	return uintptr(unsafe.Pointer(region)), e.check(errkey.OFIMRReg, fmt.Sprintf("fi_mr_reg of %d bytes (see ulimit -l)", len(memory)), code)
}

func (e *Endpoint) bindsRegions() bool {
	return e.info != nil && e.info.domain_attr.mr_mode&C.FI_MR_ENDPOINT != 0
}

func (e *Endpoint) Deregister(key uintptr) error {
	i := slices.IndexFunc(e.regions, func(r *C.struct_fid_mr) bool { return uintptr(unsafe.Pointer(r)) == key })
	region := e.regions[i]
	e.regions = slices.Delete(e.regions, i, i+1)
	return e.check(errkey.OFIMRClose, "fi_close of the memory region", C.fi_close(&region.fid))
}
