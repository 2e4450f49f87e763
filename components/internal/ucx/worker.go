//go:build ucx && cgo

package ucx

/*
#cgo nocallback ucx_step
#cgo nocallback ucx_send
#cgo noescape ucx_send
#include "glue.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/gomca/gomca/components/internal/regcache"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/shm"
)

// Worker is a [device.Device].
type Worker struct {
	// Lost, if set, is told from inside a Step when UCX gives a peer up.
	Lost func(rank int, cause error)

	context    *Context
	c          *C.struct_worker
	links      []C.struct_link
	address    []byte
	descriptor int
	keys       []uintptr
}

// NewWorker returns a worker without endpoints.
func (c *Context) NewWorker() (*Worker, error) {
	w := &Worker{context: c, c: &allocate[C.struct_worker](1)[0], links: allocate[C.struct_link](len(c.places))}
	shift := 64 - max(bits.Len(uint(len(c.places)-1)), 1)
	*w.c = C.struct_worker{places: &c.places[0], links: &w.links[0], shift: C.int(shift), source: C.uint64_t(c.rank) << shift}
	if err := check(errkey.UCXWorker, "ucp_worker_create", C.ucx_create_worker(c.handle, w.c)); err != nil {
		w.free()
		return nil, err
	}
	if err := w.query(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Worker) query() error {
	var address *C.ucp_address_t
	var length C.size_t
	if err := check(errkey.UCXAddress, "ucp_worker_get_address", C.ucx_address(w.c, &address, &length)); err != nil {
		return err
	}
	w.address = C.GoBytes(unsafe.Pointer(address), C.int(length))
	C.ucx_release_address(w.c, address)
	var fd C.int
	err := check(errkey.UCXDescriptor, "ucp_worker_get_efd", C.ucx_descriptor(w.c, &fd))
	w.descriptor = int(fd)
	return err
}

// Address is the worker's part of a [Place].
func (w *Worker) Address() []byte { return w.address }

// MatchBits is what a tag has left beside its sender's rank.
func (w *Worker) MatchBits() int { return int(w.c.shift) }

func (w *Worker) handle() C.uintptr_t { return C.uintptr_t(uintptr(unsafe.Pointer(w.c))) }

func (w *Worker) Step(b *device.Batch, polls int) error {
	if C.ucx_step(w.handle(), C.uintptr_t(b.Address()), C.int(polls)) != 0 {
		w.reportBroken()
	}
	return nil
}

func (w *Worker) reportBroken() {
	w.c.broken = 0
	for rank, l := range w.links {
		if l.status != C.UCS_OK && w.Lost != nil {
			w.Lost(rank, check(errkey.UCXSend, "the endpoint has failed", l.status))
		}
	}
}

func (w *Worker) Inject(peer int32, bits uint64, data []byte) bool {
	return C.ucx_send(w.handle(), C.int32_t(peer), C.uint64_t(bits), (*C.uint8_t)(unsafe.SliceData(data)), C.size_t(len(data)), nil) == C.SENT
}

func (w *Worker) Cancel(r *device.Record) error {
	C.ucx_cancel(w.handle(), C.uintptr_t(r.Address()))
	return nil
}

type call struct {
	key  mca.Key
	name string
}

var calls = map[device.Kind]call{
	device.Send:     {errkey.UCXSend, "ucp_tag_send_nbx"},
	device.SendSync: {errkey.UCXSend, "ucp_tag_send_sync_nbx"}, device.SendOnMatch: {errkey.UCXSend, "ucp_tag_send_sync_nbx"},
	device.Recv: {errkey.UCXRecv, "ucp_tag_recv_nbx"}, device.RecvClaimed: {errkey.UCXRecv, "ucp_tag_msg_recv_nbx"},
	device.Put: {errkey.UCXPut, "ucp_put_nbx"}, device.Get: {errkey.UCXGet, "ucp_get_nbx"},
	device.Update: {errkey.UCXAtomic, "ucp_atomic_op_nbx"}, device.Fetch: {errkey.UCXAtomic, "ucp_atomic_op_nbx"},
	device.Flush: {errkey.UCXFlush, "ucp_worker_flush_nbx"}, device.Fence: {errkey.UCXFlush, "ucp_worker_fence"},
}

func (*Worker) Explain(r *device.Record) error {
	c := calls[r.Kind]
	switch r.Stage {
	case C.IN_CONNECT:
		c = call{errkey.UCXConnect, "ucp_ep_create"}
	case C.IN_UNPACK:
		c = call{errkey.UCXRkeyUnpack, "ucp_ep_rkey_unpack"}
	}
	return check(c.key, fmt.Sprintf("%s for %s", c.name, r), C.ucs_status_t(r.Code))
}

func (w *Worker) Descriptor() int { return w.descriptor }

func (w *Worker) Arm() (idle bool, err error) {
	status := C.ucx_arm(w.c)
	if status == C.UCS_ERR_BUSY {
		return false, nil
	}
	return status == C.UCS_OK, check(errkey.UCXArm, "ucp_worker_arm", status)
}

func (w *Worker) PollsCheaply() bool { return w.context.SharesMemory() || w.context.HasFabric() }

func (w *Worker) Registers() bool { return w.context.registers() }

// copiedByUCX is the longest buffer that UCX does not register; see UCX_ZCOPY_THRESH.
const copiedByUCX = 2<<10 - 1

// Traits is for the queue.
func (w *Worker) Traits() device.Traits {
	t := device.Traits{
		Unregistered: copiedByUCX,
		Cache:        regcache.New(w, w.context.values),
		C:            device.Entries{Handle: uintptr(w.handle()), Step: uintptr(C.ucx_step), Send: uintptr(C.ucx_send)},
	}
	if t.Cache != nil && w.context.segment != nil {
		t.Cache = segmentCache{t.Cache, w.context}
	}
	return t
}

// segmentCache knows that the segment is registered already.
type segmentCache struct {
	device.Cache
	context *Context
}

func (c segmentCache) Hold(memory []byte) (key uintptr, ok bool) {
	if _, inside := shm.OffsetIn(c.context.segment, memory); inside {
		return c.context.segmentKey, true
	}
	return c.Cache.Hold(memory)
}

func (c segmentCache) Release(key uintptr) error {
	if key == c.context.segmentKey {
		return nil
	}
	return c.Cache.Release(key)
}

func (w *Worker) Register(memory []byte) (uintptr, error) {
	key, err := w.context.register(memory, false)
	if err == nil {
		w.keys = append(w.keys, key)
	}
	return key, err
}

func (w *Worker) Deregister(key uintptr) error {
	w.keys = slices.DeleteFunc(w.keys, func(k uintptr) bool { return k == key })
	return w.context.deregister(key)
}

func (w *Worker) Close() error {
	err := w.disconnect()
	C.ucx_destroy_worker(w.c, C.bool(w.context.features == Tags))
	for _, key := range w.keys {
		err = errors.Join(err, w.context.deregister(key))
	}
	w.free()
	return err
}

func (w *Worker) free() {
	release(w.links)
	release(unsafe.Slice(w.c, 1))
}

// disconnectTime bounds the wait for peers that have stopped answering. No data
// depends on it: a pml has passed its fence by now, and an spml its last quiet.
const disconnectTime = time.Second

// disconnect begins at this rank, so that the ranks do not all turn to the same one.
func (w *Worker) disconnect() (err error) {
	deadline := time.Now().Add(disconnectTime)
	for i := range w.links {
		rank := (w.context.rank + i) % len(w.links)
		var status C.ucs_status_t
		request := C.ucx_disconnect(w.c, C.int(rank), C.bool(w.context.SharesMemory()), &status)
		for late := false; status == C.UCS_INPROGRESS && !late; {
			late = time.Now().After(deadline)
			status = C.ucx_await(w.c, request, C.bool(late))
		}
		// Nothing is owed to a peer by now, so one that has gone first is no failure.
		if !slices.Contains(peerGone, status) {
			err = errors.Join(err, check(errkey.UCXDisconnect, fmt.Sprint("ucp_ep_close_nbx for rank ", rank), status))
		}
	}
	return err
}

var peerGone = []C.ucs_status_t{
	C.UCS_INPROGRESS, C.UCS_ERR_CONNECTION_RESET, C.UCS_ERR_NOT_CONNECTED, C.UCS_ERR_ENDPOINT_TIMEOUT, C.UCS_ERR_UNREACHABLE, C.UCS_ERR_CANCELED,
}
