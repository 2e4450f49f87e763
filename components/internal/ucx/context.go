//go:build ucx && cgo

// Package ucx binds the protocol layer of UCX, for pml/ucx, spml/ucx and osc/ucx.
package ucx

/*
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "glue.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/regcache"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/params"
)

var _ [C.sizeof_struct_record]byte = [device.RecordSize]byte{}

// LibraryPath is a parameter of each component that uses UCX.
var LibraryPath = params.String("library", "libucp.so.0", "The name or path of UCX's library.", params.Level(5))

// Params are the parameters of a component that uses UCX.
var Params = []params.Decl{LibraryPath, lifeline.LinkTimeout, device.Staging, regcache.Limit}

// Needs is the hardware on which UCX is worth opening.
var Needs = mca.Needs{Devices: []string{"/sys/class/infiniband/*", "/dev/kgni0"}, BetweenHosts: true}

var library = clib.Library{Key: errkey.UCXLoad, Open: func(path string, why []byte) bool {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	return C.ucx_load(name, (*C.char)(unsafe.Pointer(&why[0])), C.size_t(len(why))) != 0
}}

// Features are what a context is for.
type Features uint64

// The uses of a context.
const (
	Tags   Features = C.UCP_FEATURE_TAG
	Memory Features = C.UCP_FEATURE_RMA | C.UCP_FEATURE_AMO32 | C.UCP_FEATURE_AMO64
)

// Context is UCX's transports, and what the ranks have published.
type Context struct {
	handle           C.ucp_context_h
	features         Features
	rank             int
	places           []C.struct_place // in C's memory
	transports       []string         // each is "transport/device"
	values           params.Values
	segment          []byte
	segmentKey       uintptr
	onDemand         bool // the segment's pages are fetched as they are needed
	fencesByEndpoint bool
}

func check(key mca.Key, call string, status C.ucs_status_t) error {
	if status == C.UCS_OK {
		return nil
	}
	return key.Errorf("%s: %s", call, C.GoString(C.ucx_status_text(status)))
}

// Open starts UCX. Unless it was asked for, it declines if it finds no fabric.
func Open(env mca.Env, features Features) (*Context, error) {
	c := &Context{features: features, rank: env.Rank, values: env.Params}
	if err := c.open(env); err != nil {
		return nil, clib.Refusal(env, err)
	}
	if !env.Requested && !c.HasFabric() {
		return nil, errors.Join(mca.Unavailable(fmt.Errorf("no fabric is up: there is only %s", c)), c.Close())
	}
	return c, nil
}

// useScratch moves the files of UCX's posix transport. Each has a name while it is
// being filled, and would outlive a process that is killed then.
func useScratch() {
	const variable = "UCX_POSIX_DIR"
	if dir := mca.Scratch() + "-ucx"; mca.Scratch() != "" && os.Getenv(variable) == "" && os.MkdirAll(dir, 0o700) == nil {
		os.Setenv(variable, dir)
	}
}

func (c *Context) open(env mca.Env) error {
	if err := library.Load(LibraryPath.Get(env.Params)); err != nil {
		return err
	}
	useScratch()
	var config *C.ucp_config_t
	if err := check(errkey.UCXConfig, "ucp_config_read of the UCX_ variables", C.ucx_read_config(&config)); err != nil {
		return err
	}
	if c.features == Memory && minorVersion() >= 19 && os.Getenv("UCX_FENCE_MODE") == "" {
		c.fencesByEndpoint = C.ucx_fence_by_endpoint(config) == C.UCS_OK
	}
	var handle C.ucp_context_h
	if err := check(errkey.UCXInit, "ucp_init (see UCX_TLS and UCX_NET_DEVICES)", C.ucx_init(config, C.uint64_t(c.features), C.int(env.Size), &handle)); err != nil {
		return err
	}
	c.handle, c.places = handle, allocate[C.struct_place](env.Size)
	// UCX lists its transports only in print.
	text := C.ucx_describe(handle)
	defer C.free(unsafe.Pointer(text))
	for _, line := range regexp.MustCompile(`(?m)resource +\d+ .* (\S+/\S+)$`).FindAllStringSubmatch(C.GoString(text), -1) {
		c.transports = append(c.transports, line[1])
	}
	return nil
}

// allocate returns zeroed memory of C's, for release.
func allocate[T any](n int) []T {
	var one T
	memory := C.CBytes(make([]byte, n*int(unsafe.Sizeof(one))))
	return unsafe.Slice((*T)(memory), n)
}

func release[T any](memory []T) { C.free(unsafe.Pointer(&memory[0])) }

// HasFabric reports that a transport does RDMA in hardware.
func (c *Context) HasFabric() bool { return c.has("rc_", "dc_", "ugni_") }

// SharesMemory reports that UCX is allowed shared memory.
func (c *Context) SharesMemory() bool { return c.has("posix/", "sysv/") }

func (c *Context) has(prefixes ...string) bool {
	return slices.ContainsFunc(c.transports, func(t string) bool { return hasPrefix(t, prefixes...) })
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

// registers reports that a transport may register what it sends or receives.
func (c *Context) registers() bool {
	return len(c.transports) == 0 || slices.ContainsFunc(c.transports, func(t string) bool {
		return !hasPrefix(t, "self/", "tcp/", "sysv/", "posix/", "cma/")
	})
}

// minorVersion is the N of release 1.N.
func minorVersion() int {
	var major, minor, patch C.uint
	C.ucx_version(&major, &minor, &patch)
	return int(minor)
}

// fences reports that ucp_worker_fence orders every operation, and is no flush in disguise.
// From 1.14 to 1.18 it is one, which blocks. Before, it orders only what takes the same lane,
// as all does that is carried by messages.
func (c *Context) fences() bool {
	return c.fencesByEndpoint || minorVersion() < 14 && !c.registers()
}

// String names the release and the transports, for the report.
func (c *Context) String() string {
	var major, minor, patch C.uint
	C.ucx_version(&major, &minor, &patch)
	return fmt.Sprintf("UCX %d.%d.%d with %s", major, minor, patch, strings.Join(c.transports, ", "))
}

func (c *Context) register(memory []byte, onDemand C.bool) (uintptr, error) {
	var key C.uintptr_t
	status := C.ucx_map(c.handle, C.uintptr_t(uintptr(unsafe.Pointer(&memory[0]))), C.size_t(len(memory)), onDemand, &key)
	return uintptr(key), check(errkey.UCXMemMap, fmt.Sprintf("ucp_mem_map of %d bytes (see ulimit -l)", len(memory)), status)
}

func (c *Context) deregister(key uintptr) error {
	return check(errkey.UCXMemUnmap, "ucp_mem_unmap", C.ucx_unmap(c.handle, C.uintptr_t(key)))
}

// Place is what a rank publishes.
type Place struct {
	Address []byte // of its worker
	Key     []byte // of its segment, if it has one
	Base    uint64
}

// Expose registers a segment, which is not Go's memory, until the context closes.
func (c *Context) Expose(segment []byte, onDemand bool) (Place, error) {
	key, err := c.register(segment, C.bool(onDemand))
	if err != nil {
		return Place{}, err
	}
	c.segment, c.segmentKey, c.onDemand = segment, key, onDemand
	return c.placeOf(key, segment)
}

// willNeed has the card fetch some pages of the segment now, and not at a peer's first access.
func (c *Context) willNeed(offset, size int) error {
	if !c.onDemand || size == 0 {
		return nil
	}
	address := uintptr(unsafe.Pointer(&c.segment[offset]))
	return check(errkey.UCXMemMap, "ucp_mem_advise", C.ucx_will_need(c.handle, C.uintptr_t(c.segmentKey), C.uintptr_t(address), C.size_t(size)))
}

// placeOf returns what peers need to reach memory that is registered under key.
func (c *Context) placeOf(key uintptr, memory []byte) (Place, error) {
	var packed unsafe.Pointer
	var length C.size_t
	if err := check(errkey.UCXRkeyPack, "ucp_rkey_pack", C.ucx_pack(c.handle, C.uintptr_t(key), &packed, &length)); err != nil {
		return Place{}, err
	}
	defer C.ucx_release_packed(packed)
	return Place{Key: C.GoBytes(packed, C.int(length)), Base: uint64(uintptr(unsafe.Pointer(&memory[0])))}, nil
}

// Learn takes a rank's place. Workers make their endpoints to it on first use.
func (c *Context) Learn(p mca.Peer, place Place) {
	theirs := &c.places[p.Rank]
	theirs.address, theirs.base = C.CBytes(place.Address), C.uint64_t(place.Base)
	if place.Key != nil {
		theirs.packed_key = C.CBytes(place.Key)
	}
	if !p.SameHost {
		theirs.other_host = 1
	}
}

// Close follows that of every worker.
func (c *Context) Close() (err error) {
	if c.segment != nil {
		err = c.deregister(c.segmentKey)
	}
	C.ucx_cleanup(c.handle)
	for _, p := range c.places {
		C.free(p.address)
		C.free(p.packed_key)
	}
	release(c.places)
	return err
}
