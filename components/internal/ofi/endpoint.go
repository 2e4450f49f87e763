//go:build ofi && cgo

package ofi

/*
#include <stdlib.h>
#include "glue.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/tagbtl"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
)

// Endpoint is a [device.Device], with everything that it stands on.
type Endpoint struct {
	// TCP is the provider's use of TCP, if it has any.
	TCP lifeline.TCP

	env        mca.Env
	c          *C.struct_endpoint
	addresses  []C.fi_addr_t // in C's memory
	list, info *C.struct_fi_info
	provider   provider
	name       []byte
	descriptor int
	regions    []*C.struct_fid_mr
	nextKey    C.uint64_t
}

// Open opens the best provider. Unless it was asked for, it declines if none drives hardware.
func Open(env mca.Env) (*Endpoint, error) {
	if err := library.Load(libraryPath.Get(env.Params)); err != nil {
		return nil, clib.Refusal(env, err)
	}
	e := &Endpoint{env: env, c: (*C.struct_endpoint)(C.CBytes(make([]byte, C.sizeof_struct_endpoint)))}
	e.c.rank, e.c.addresses = C.uint64_t(env.Rank), (*C.fi_addr_t)(C.malloc(C.size_t(env.Size)*C.sizeof_fi_addr_t))
	e.addresses = unsafe.Slice(e.c.addresses, env.Size)
	opened := lifeline.FindTCP(env.Params)
	if err := e.open(); err != nil {
		return nil, errors.Join(clib.Refusal(env, err), e.Close())
	}
	e.TCP = opened()
	return e, nil
}

func (e *Endpoint) open() (err error) {
	if err := errors.Join(chooseMonitor(e.env.Params), shareNetwork()); err != nil {
		return err
	}
	var list *C.struct_fi_info
	if err := check(errkey.OFIGetinfo, "fi_getinfo for a reliable, tagged endpoint (see FI_PROVIDER)", C.ofi_getinfo(&list)); err != nil {
		return err
	}
	e.list = list
	e.info, err = choose(e.env, list)
	if err != nil {
		return err
	}
	c, info := e.c, e.info
	e.provider, c.inject_size = providerOf(info), info.tx_attr.inject_size
	c.rank_bits = C.int(bits.Len(uint(e.env.Size - 1)))
	c.max_value = 1<<(8*min(C.int(info.domain_attr.cq_data_size), 8)-c.rank_bits-C.FLAG_BITS) - 1
	descriptor, name, length := C.int(-1), make([]byte, 256), C.size_t(256)
	for _, step := range []struct {
		key  mca.Key
		name string
		call func() C.int
	}{
		{errkey.OFIOpenFabric, "fi_fabric", func() C.int { return C.ofi_open_fabric(c, info) }},
		{errkey.OFIOpenDomain, "fi_domain", func() C.int { return C.fi_domain(c.fabric, info, &c.domain, nil) }},
		{errkey.OFIOpenCQ, "fi_cq_open", func() C.int { return C.ofi_open_queue(c, e.provider.indexIn(wakers) >= 0, &descriptor) }},
		{errkey.OFIAVOpen, "fi_av_open", func() C.int {
			return C.fi_av_open(c.domain, &C.struct_fi_av_attr{_type: info.domain_attr.av_type, count: C.size_t(e.env.Size)}, &c.av, nil)
		}},
		{errkey.OFIOpenEP, "fi_endpoint", func() C.int { return C.ofi_open_endpoint(c, info) }},
		{errkey.OFIOpenEP, "fi_setname", func() C.int { return e.nameMemory(c.ep) }},
		{errkey.OFIBind, "fi_ep_bind of the address vector", func() C.int { return C.ofi_bind_addresses(c) }},
		{errkey.OFIBind, "fi_ep_bind of the queue", func() C.int { return C.fi_ep_bind(c.ep, &c.cq.fid, C.FI_TRANSMIT|C.FI_RECV) }},
		{errkey.OFIEPEnable, "fi_enable", func() C.int { return C.fi_enable(c.ep) }},
		{errkey.OFIGetname, "fi_getname", func() C.int { return C.fi_getname(&c.ep.fid, unsafe.Pointer(&name[0]), &length) }},
	} {
		if err := e.check(step.key, step.name, step.call()); err != nil {
			return err
		}
	}
	e.descriptor, e.name = int(descriptor), name[:length]
	return nil
}

func (e *Endpoint) check(key mca.Key, call string, code C.int) error {
	if code == 0 {
		return nil
	}
	return check(key, fmt.Sprintf("%s, in the provider %s", call, e.provider), code)
}

// String names the release, the provider and the device, for the report.
func (e *Endpoint) String() string {
	major, minor := version()
	return fmt.Sprintf("libfabric %d.%d, provider %s, device %s", major, minor, e.provider, C.GoString(e.info.domain_attr.name))
}

// MatchesInHardware reports that the provider has matching of its own to offer,
// and not that of libfabric's utility layers.
func (e *Endpoint) MatchesInHardware() bool {
	return !e.provider.isSoftware() && e.provider.core() == string(e.provider)
}

// CanPeek reports that the provider has FI_PEEK, which older releases of shm
// take for a receive.
func (e *Endpoint) CanPeek() bool {
	major, minor := version()
	return e.provider != "shm" || major > 1 || minor >= 20
}

// MatchBits is the width of the provider's tags.
func (e *Endpoint) MatchBits() int { return bits.Len64(uint64(e.info.ep_attr.mem_tag_format)) }

// Addr holds the provider and the network too.
func (e *Endpoint) Addr() string { return e.addrPrefix() + string(e.name) }

func (e *Endpoint) addrPrefix() string { return string(e.provider) + " " + e.network() + " " }

// Reaches is as in a btl.
func (e *Endpoint) Reaches(p mca.Peer) error {
	theirs, rest, _ := strings.Cut(p.Addr, " ")
	network, _, _ := strings.Cut(rest, " ")
	switch {
	case theirs != string(e.provider):
		return fmt.Errorf("it has the provider %s, and this rank %s", theirs, e.provider)
	case network != e.network():
		return fmt.Errorf("its Slingshot VNI is %q, and this rank's %q: start the job with srun, or have single_node_vni and job_vni added to Slurm's SwitchParameters", network, e.network())
	case !p.SameHost && (theirs == "shm" || theirs == "sm2"):
		return fmt.Errorf("other host, and the provider is %s", theirs)
	}
	return nil
}

// Connect enters every peer at once, since a message from one that is not in the
// address vector would match no receive that names it. libfabric reports a death only
// by failing an operation.
func (e *Endpoint) Connect(ctx context.Context, job mca.Job, _ func(int, error)) error {
	for _, p := range job.Peers {
		if err := e.Reaches(p); err != nil {
			return errkey.OFIAVMap.Errorf("rank %d is out of reach: %w", p.Rank, err)
		}
		name := append([]byte(p.Addr[len(e.addrPrefix()):]), 0)
		if n := C.fi_av_insert(e.c.av, unsafe.Pointer(&name[0]), 1, &e.addresses[p.Rank], 0, nil); n != 1 {
			return e.check(errkey.OFIAVMap, fmt.Sprint("fi_av_insert of rank ", p.Rank), cmp.Or(n, C.FI_EADDRNOTAVAIL))
		}
	}
	if e.provider == "shm" {
		return e.unnameMemory(ctx, job)
	}
	return nil
}

// Synchronizes is false, since libfabric has no synchronous send.
func (*Endpoint) Synchronizes() bool { return false }

// NewBTL returns the btl of the endpoint, which it owns from now on.
func (e *Endpoint) NewBTL() (btl.Module, error) {
	return tagbtl.New(e.env, e, tagbtl.Options{InjectLimit: int(e.c.inject_size), RetryTimeout: RetryTimeout.Get(e.env.Params), TCP: e.TCP})
}

// Close closes what is open, users first.
func (e *Endpoint) Close() (err error) {
	closeIf := func(key mca.Key, what string, object unsafe.Pointer) {
		if object != nil { // each begins with its fid
			err = errors.Join(err, e.check(key, "fi_close of the "+what, C.fi_close((*C.struct_fid)(object))))
		}
	}
	if !e.bindsRegions() { // so that no operation outlasts its memory
		closeIf(errkey.OFIEPClose, "endpoint", unsafe.Pointer(e.c.ep))
	}
	for _, region := range e.regions {
		closeIf(errkey.OFIMRClose, "memory region", unsafe.Pointer(region))
	}
	if e.bindsRegions() { // each holds the endpoint open
		closeIf(errkey.OFIEPClose, "endpoint", unsafe.Pointer(e.c.ep))
	}
	closeIf(errkey.OFIAVClose, "address vector", unsafe.Pointer(e.c.av))
	closeIf(errkey.OFICQClose, "completion queue", unsafe.Pointer(e.c.cq))
	closeIf(errkey.OFIDomainClose, "domain", unsafe.Pointer(e.c.domain))
	closeIf(errkey.OFIFabricClose, "fabric", unsafe.Pointer(e.c.fabric))
	C.ofi_freeinfo(e.list)
	C.free(unsafe.Pointer(&e.addresses[0]))
	C.free(unsafe.Pointer(e.c))
	return err
}
