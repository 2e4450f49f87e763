//go:build ofi && cgo

package ofi

// #include "glue.h"
import "C"

import (
	"math"
	"os"
	"slices"
	"strings"

	"github.com/gomca/gomca/components/internal/regcache"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/device"
	"github.com/gomca/gomca/params"
)

// What fi_getinfo does not say of a provider.
var (
	// wakers have a descriptor that is readable when a message arrives. That of psm2
	// and psm3 is so only once somebody has polled.
	wakers = []string{"tcp", "net", "sockets", "udp", "verbs", "efa", "cxi"}
	// pinners leave registration to their drivers, which see every unmapping.
	pinners = []string{"psm2", "psm3"}
	// cachers ignore the descriptors of tagged messages, and keep registrations of their own.
	cachers = []string{"cxi", "opx"}
)

const monitorVariable = "FI_MR_CACHE_MONITOR"

// chooseMonitor says how libfabric learns that memory has been unmapped. Its default patches libc
// under running threads and misses Go's own system calls, but opx does not open without any.
func chooseMonitor(values params.Values) error {
	major, _ := version()
	monitor := "disabled"
	switch {
	case os.Getenv(monitorVariable) != "":
		return nil
	case regcache.Allowed(major >= 2):
		monitor = "userfaultfd"
	case mca.Needs{Devices: []string{"/dev/hfi1*"}}.Unmet() == nil || provider("opx").indexIn(include.Get(values)) >= 0:
		monitor = "memhooks"
	}
	return os.Setenv(monitorVariable, monitor)
}

// monitorSeesGo reports that libfabric keeps no registration of pages that Go has given back.
func monitorSeesGo() bool {
	return slices.Contains([]string{"userfaultfd", "uffd", "kdreg2", "disabled"}, os.Getenv(monitorVariable))
}

func (e *Endpoint) Registers() bool {
	switch p := e.provider; {
	case e.info.domain_attr.mr_mode&C.FI_MR_LOCAL != 0:
		return true
	case p.indexIn(cachers) >= 0:
		return !monitorSeesGo() || os.Getenv(monitorVariable) == "disabled"
	default:
		return !p.isSoftware() && p.indexIn(pinners) < 0
	}
}

// Traits is for the queue.
func (e *Endpoint) Traits() device.Traits {
	t := device.Traits{Marks: true, C: device.Entries{Handle: uintptr(e.handle()), Step: uintptr(C.ofi_step), Send: uintptr(C.ofi_send)}}
	if longest := uint64(e.info.ep_attr.max_msg_size); longest < math.MaxInt {
		t.MaxMessage = int(longest)
	}
	if monitorSeesGo() {
		t.Cache = regcache.New(e, e.env.Params)
	}
	return t
}

// Slurm gives each step its own Slingshot network (VNI), and then one that the whole job shares.
const networksVariable = "SLINGSHOT_VNIS"

// shareNetwork has cxi, which takes the first, use the job's if this step has one
// host: mcarun makes a step for each.
func shareNetwork() error {
	_, jobs, found := strings.Cut(os.Getenv(networksVariable), ",")
	if !found || os.Getenv("SLURM_STEP_NUM_NODES") != "1" {
		return nil
	}
	return os.Setenv(networksVariable, jobs)
}

// network is the VNI of an endpoint that has one.
func (e *Endpoint) network() string {
	if e.provider != "cxi" {
		return ""
	}
	first, _, _ := strings.Cut(os.Getenv(networksVariable), ",")
	return strings.TrimSpace(first)
}
