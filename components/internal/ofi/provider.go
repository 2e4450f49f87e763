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

	"github.com/gomca/gomca/components/internal/clib"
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
	// RetryTimeout bounds the refusals of one operation.
	RetryTimeout = params.Duration("retry_timeout", 2*time.Minute,
		"How long libfabric may answer \"try again\" before the job fails.", params.Range(10*time.Millisecond, 1000*time.Hour))
)

// Params are the parameters of a component that uses libfabric.
var Params = []params.Decl{libraryPath, include, exclude, RetryTimeout, lifeline.LinkTimeout, device.Staging}

// Needs is the hardware on which libfabric is worth opening.
var Needs = mca.Needs{Devices: []string{"/sys/class/cxi/*", "/sys/class/infiniband/*", "/dev/kgni0"}}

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
		return slices.MinFunc(allowed, func(a, b *C.struct_fi_info) int {
			p, q := providerOf(a), providerOf(b)
			return cmp.Or(p.indexIn(included)-q.indexIn(included), p.indexIn(software)-q.indexIn(software))
		}), nil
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

func version() (major, minor int) {
	v := int(C.ofi_version())
	return v >> 16, v & 0xffff
}
