package cpus

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxCPUs is the most that a Linux kernel can be configured for.
const maxCPUs = 8192

const sysCPUs = "/sys/devices/system/cpu"

// Allowed returns the CPUs that the calling thread may run on.
func Allowed() Set {
	mask := unix.NewCPUSet(maxCPUs)
	if unix.SchedGetaffinityDynamic(0, mask) != nil {
		return nil
	}
	var set Set
	for cpu, count := 0, mask.Count(); len(set) < count; cpu++ {
		if mask.IsSet(cpu) {
			set = append(set, cpu)
		}
	}
	return set
}

// BindThread confines the calling thread, and the processes that it starts, to
// set. The caller must have locked its goroutine to the thread.
func BindThread(set Set) error {
	mask := unix.NewCPUSet(maxCPUs)
	for _, cpu := range set {
		mask.Set(cpu)
	}
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinityDynamic(0, mask))
}

// Unit is a part of a machine that holds CPUs.
type Unit string

// The units, by the names that mpirun gives them.
const (
	HWThread Unit = "hwthread"
	Core     Unit = "core"
	NUMA     Unit = "numa"
	Package  Unit = "package"
)

// Split divides set among the units that hold its CPUs. A CPU whose place the
// kernel does not tell is a unit of its own.
func Split(set Set, unit Unit) []Set { return split(os.DirFS(sysCPUs), set, unit) }

func split(sys fs.FS, set Set, unit Unit) []Set {
	var units []Set
	index := map[string]int{}
	for _, cpu := range set {
		name := unitName(sys, cpu, unit)
		if name == "" {
			name = strconv.Itoa(cpu)
		}
		if _, seen := index[name]; !seen {
			index[name] = len(units)
			units = append(units, nil)
		}
		units[index[name]] = append(units[index[name]], cpu)
	}
	return units
}

// Divide shares out all of set in that many parts, each of at least least CPUs, for
// which set must have enough. The parts are of whole cores if they can be, and
// neighbouring cores stay together.
func Divide(set Set, parts, least int) []Set {
	return divide(os.DirFS(sysCPUs), set, parts, least)
}

func divide(sys fs.FS, set Set, parts, least int) []Set {
	var cores, threads []Set
	for _, socket := range split(sys, set, Package) {
		for _, node := range split(sys, socket, NUMA) {
			cores = append(cores, split(sys, node, Core)...)
		}
	}
	shares := deal(cores, parts)
	if !slices.ContainsFunc(shares, func(share Set) bool { return len(share) < least }) {
		return shares
	}
	for _, cpu := range slices.Concat(cores...) {
		threads = append(threads, Set{cpu})
	}
	return deal(threads, parts)
}

// deal spreads the larger shares evenly, so that a second job finds room everywhere.
func deal(units []Set, parts int) []Set {
	shares := make([]Set, parts)
	for i := range shares {
		shares[i] = slices.Concat(units[i*len(units)/parts : (i+1)*len(units)/parts]...)
		slices.Sort(shares[i])
	}
	return shares
}

// unitName returns a text that the CPUs of one unit have in common.
func unitName(sys fs.FS, cpu int, unit Unit) string {
	dir := fmt.Sprintf("cpu%d", cpu)
	switch unit {
	case Core:
		return readText(sys, dir+"/topology/thread_siblings_list")
	case Package:
		return readText(sys, dir+"/topology/core_siblings_list")
	case NUMA:
		if nodes, _ := fs.Glob(sys, dir+"/node*"); len(nodes) > 0 {
			return path.Base(nodes[0])
		}
		return "node0"
	}
	return ""
}
