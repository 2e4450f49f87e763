package cpus

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Discover returns the topology of set, as the kernel tells it.
func Discover(set Set) Topology { return discover(os.DirFS("/sys/devices/system"), set) }

// Split divides set among the units that hold its CPUs.
func Split(set Set, unit Unit) []Set { return Discover(set)[unit] }

// Divide is [Topology.Divide] for set.
func Divide(set Set, parts, least int) []Set { return Discover(set).Divide(parts, least) }

func discover(sys fs.FS, set Set) Topology {
	t := Topology{}
	if len(set) == 0 {
		return t
	}
	for _, cpu := range set {
		t[HWThread] = append(t[HWThread], Set{cpu})
	}
	for unit, file := range listFiles(sys, set[0]) {
		covered := map[int]bool{}
		for _, cpu := range set {
			if covered[cpu] {
				continue // a large machine has thousands of these files, so one is read for each unit
			}
			members := Union(readSet(sys, fmt.Sprintf("cpu/cpu%d/%s", cpu, file), set), Set{cpu})
			members = slices.DeleteFunc(members, func(member int) bool { return covered[member] })
			for _, member := range members {
				covered[member] = true
			}
			t[unit] = append(t[unit], members)
		}
	}
	nodes, _ := fs.Glob(sys, "node/node*/cpulist") // the pattern is sound
	for _, file := range nodes {
		if members := readSet(sys, file, set); len(members) > 0 {
			t[NUMA] = append(t[NUMA], members)
		}
	}
	t.complete()
	t.sort()
	return t
}

// listFiles names, within a CPU's directory, the file that lists the CPUs of each unit that it has.
func listFiles(sys fs.FS, cpu int) map[Unit]string {
	dir := fmt.Sprintf("cpu/cpu%d/", cpu)
	files := map[Unit]string{}
	if readText(sys, dir+"topology/thread_siblings_list") != "" {
		files[Core] = "topology/thread_siblings_list"
		files[Package] = "topology/core_siblings_list"
	}
	caches, _ := fs.Glob(sys, dir+"cache/index*") // the pattern is sound
	for _, cache := range caches {
		unit := Unit("l" + strings.TrimSpace(readText(sys, cache+"/level")) + "cache")
		holdsData := !strings.HasPrefix(readText(sys, cache+"/type"), "Instruction")
		if holdsData && slices.Contains([]Unit{L1Cache, L2Cache, L3Cache}, unit) {
			files[unit] = path.Join("cache", path.Base(cache), "shared_cpu_list")
		}
	}
	return files
}

// readSet returns those of within that a file lists.
func readSet(sys fs.FS, file string, within Set) Set {
	text := strings.TrimRight(readText(sys, file), "\x00") // some kernels end the list with one
	listed, _ := ParseList(text)                           // a file that is missing or empty lists none
	return slices.DeleteFunc(listed, func(cpu int) bool { return !within.Has(cpu) })
}
