//go:build ofi && cgo

// Package ofi binds libfabric's reliable, tagged endpoints, for pml/ofi and btl/ofi.
package ofi

/*
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "glue.h"
*/
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/regcache"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/lifeline"
	"github.com/gomca/gomca/params"
)

var _ [C.sizeof_struct_record]byte = [device.RecordSize]byte{}

var (
	libraryPath = params.String("library", "libfabric.so.1", "The name or path of libfabric.", params.Level(5))
	include     = params.List("provider_include", nil,
		"The providers to choose from, best first, such as cxi, verbs, tcp or shm. If unset: hardware, then tcp, then the rest.", params.Level(1))
	exclude = params.List("provider_exclude", nil, "Providers to leave out.", params.Level(1))
	devices = params.List("devices", nil,
		"The devices to choose from, such as mlx5_0 or cxi1. Each rank takes one of the nearest, in turn with the other ranks of its host. If unset: all that are on the network of the provider's first.",
		params.Level(2))
	// RetryTimeout bounds the refusals of one operation.
	RetryTimeout = params.Duration("retry_timeout", 2*time.Minute,
		"How long libfabric may answer \"try again\" before the job fails.", params.Range(10*time.Millisecond, 1000*time.Hour))
)

// Params are the parameters of a component that uses libfabric.
var Params = []params.Decl{libraryPath, include, exclude, devices, RetryTimeout, lifeline.LinkTimeout, device.Staging, regcache.Limit}

// Needs is the hardware on which libfabric is worth opening.
var Needs = mca.Needs{Devices: []string{"/sys/class/cxi/*", "/sys/class/infiniband/*", "/dev/kgni0"}, BetweenHosts: true}

var library = clib.Library{Key: errkey.OFILoad, Open: func(path string, why []byte) bool {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	return C.ofi_load(name, (*C.char)(unsafe.Pointer(&why[0])), C.size_t(len(why))) != 0
}}

// check words what a call has returned: 0, or a code of either sign.
func check(key mca.Key, call string, code C.int) error {
	if code == 0 {
		return nil
	}
	return key.Errorf("%s: %s", call, C.GoString(C.ofi_error_text(max(code, -code))))
}

// software lists the providers that drive no hardware, best first. shm is last
// because it cannot leave its host.
var software = []string{"tcp", "net", "sockets", "udp", "shm", "sm2"}

// provider is a name as libfabric gives it, such as "cxi" or "tcp;ofi_rxm".
type provider string

func (p provider) core() string {
	core, _, _ := strings.Cut(string(p), ";")
	return core
}

func (p provider) indexIn(names []string) int {
	return slices.IndexFunc(names, func(name string) bool {
		return strings.EqualFold(name, string(p)) || strings.EqualFold(name, p.core())
	})
}

func (p provider) isSoftware() bool { return p.indexIn(software) >= 0 }

func providerOf(info *C.struct_fi_info) provider {
	return provider(C.GoString(info.fabric_attr.prov_name))
}

// choose returns the best of what libfabric offers.
func choose(env mca.Env, list *C.struct_fi_info) (*C.struct_fi_info, error) {
	included, excluded := include.Get(env.Params), exclude.Get(env.Params)
	var allowed []*C.struct_fi_info
	var offered []string
	for info := list; info != nil; info = info.next {
		p := providerOf(info)
		if !slices.Contains(offered, string(p)) {
			offered = append(offered, string(p))
		}
		if (len(included) == 0 || p.indexIn(included) >= 0) && p.indexIn(excluded) < 0 && (env.Requested || !p.isSoftware()) {
			allowed = append(allowed, info)
		}
	}
	switch {
	case len(allowed) > 0:
		slices.SortStableFunc(allowed, func(a, b *C.struct_fi_info) int {
			p, q := providerOf(a), providerOf(b)
			return cmp.Or(p.indexIn(included)-q.indexIn(included), p.indexIn(software)-q.indexIn(software))
		})
		return chooseDevice(env, allowed)
	case !env.Requested:
		return nil, fmt.Errorf("no provider that is allowed drives hardware: there are %s", strings.Join(offered, ", "))
	}
	var hint string
	if provider("shm").indexIn(included) >= 0 && !slices.Contains(offered, "shm") {
		hint = "; shm is offered only if /dev/shm has room for it"
	}
	return nil, errkey.OFIGetinfo.Errorf("fi_getinfo offers %s, and provider_include %q with provider_exclude %q leaves none%s",
		strings.Join(offered, ", "), strings.Join(included, ","), strings.Join(excluded, ","), hint)
}

func deviceOf(info *C.struct_fi_info) string { return C.GoString(info.domain_attr.name) }

// busAddressOf returns "" for what is no card.
func busAddressOf(info *C.struct_fi_info) string {
	if info.nic == nil || info.nic.bus_attr == nil || info.nic.bus_attr.bus_type != C.FI_BUS_PCI {
		return ""
	}
	pci := (*C.struct_fi_pci_attr)(unsafe.Pointer(&info.nic.bus_attr.attr))
	return fmt.Sprintf("%04x:%02x:%02x.%x", pci.domain_id, pci.bus_id, pci.device_id, pci.function_id)
}

// chooseDevice is given the offers, best provider first, and returns one of that provider's.
func chooseDevice(env mca.Env, offers []*C.struct_fi_info) (*C.struct_fi_info, error) {
	named := devices.Get(env.Params)
	var cards []*C.struct_fi_info
	var offered, taken, addresses []string
	for _, info := range offers {
		name := deviceOf(info)
		if !slices.Contains(offered, name) {
			offered = append(offered, name)
		}
		if len(named) > 0 && !slices.Contains(named, name) || slices.Contains(taken, name) {
			continue
		}
		if len(cards) == 0 || providerOf(info) == providerOf(cards[0]) && (len(named) > 0 || areTwins(cards[0], info)) {
			cards, taken, addresses = append(cards, info), append(taken, name), append(addresses, busAddressOf(info))
		}
	}
	if len(cards) == 0 {
		return nil, errkey.OFIGetinfo.Errorf("fi_getinfo offers the devices %s, and devices %q leaves none", strings.Join(offered, ", "), strings.Join(named, ","))
	}
	var allowed unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed) // with no CPU, all cards are equally near
	return cards[chooseCard(addresses, &allowed, hostRank(env.Rank))], nil
}

// areTwins reports that two cards are on one network, so that ranks may differ in which they take.
func areTwins(a, b *C.struct_fi_info) bool {
	return !providerOf(a).isSoftware() && busAddressOf(a) != "" && busAddressOf(b) != "" &&
		C.GoString(a.fabric_attr.name) == C.GoString(b.fabric_attr.name)
}

func version() (major, minor int) {
	v := int(C.ofi_version())
	return v >> 16, v & 0xffff
}
