package cpus

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func files(pairs ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1] + "\n")}
	}
	return all
}

func TestQuota(t *testing.T) {
	const (
		mounts, groups = "proc/self/mountinfo", "proc/self/cgroup"
		v2             = "30 25 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw"
		v1             = "31 25 0:27 /docker/x /cg/set rw - cgroup cgroup rw,cpuset\n32 25 0:28 /docker/x /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct"
	)
	for name, c := range map[string]struct {
		root fstest.MapFS
		want float64
	}{
		"no cgroups":   {files(), 0},
		"v2 unlimited": {files(mounts, v2, groups, "0::/a", "cg/a/cpu.max", "max 100000"), 0},
		"v2 container": {files(mounts, v2, groups, "0::/", "cg/cpu.max", "50000 100000"), 0.5},
		"v2 parent":    {files(mounts, v2, groups, "0::/a/b/c", "cg/a/b/c/cpu.max", "400000 100000", "cg/a/cpu.max", "250000 100000"), 2.5},
		"v1 unlimited": {files(mounts, v1, groups, "2:cpu,cpuacct:/docker/x", "cg/cpu/cpu.cfs_quota_us", "-1", "cg/cpu/cpu.cfs_period_us", "100000"), 0},
		"v1 below the mount's root": {files(mounts, v1, groups, "3:cpuset:/other\n2:cpu,cpuacct:/docker/x/job",
			"cg/cpu/job/cpu.cfs_quota_us", "300000", "cg/cpu/job/cpu.cfs_period_us", "100000"), 3},
	} {
		if got := quota(c.root); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// twoPackages describes two packages of two cores of two threads. Each has a NUMA node and an L3 cache.
func twoPackages() fstest.MapFS {
	packages := []string{"0-1,4-5", "2-3,6-7"}
	pairs := []string{"node/node0/cpulist", packages[0], "node/node1/cpulist", packages[1], "node/node2/cpulist", ""}
	for cpu := range 8 {
		dir := fmt.Sprint("cpu/cpu", cpu)
		pairs = append(pairs, dir+"/topology/thread_siblings_list", fmt.Sprint(cpu%4, ",", cpu%4+4), dir+"/topology/core_siblings_list", packages[cpu%4/2],
			dir+"/cache/index0/level", "1", dir+"/cache/index0/type", "Instruction", dir+"/cache/index0/shared_cpu_list", "0-7",
			dir+"/cache/index1/level", "3", dir+"/cache/index1/type", "Unified", dir+"/cache/index1/shared_cpu_list", packages[cpu%4/2])
	}
	return files(pairs...)
}

func TestDivide(t *testing.T) {
	for ask, want := range map[[2]int]string{
		{2, 1}: "[0-1,4-5 2-3,6-7]", {3, 1}: "[0,4 1,5 2-3,6-7]", {4, 2}: "[0,4 1,5 2,6 3,7]",
		{5, 1}: "[0 1,4 5 2,6 3,7]", {8, 1}: "[0 4 1 5 2 6 3 7]",
	} {
		if got := fmt.Sprint(discover(twoPackages(), Set{0, 1, 2, 3, 4, 5, 6, 7}).Divide(ask[0], ask[1])); got != want {
			t.Errorf("%d parts of at least %d: got %s, want %s", ask[0], ask[1], got, want)
		}
	}
	// Whole cores would leave the second part two CPUs.
	if got := fmt.Sprint(discover(twoPackages(), Set{0, 1, 2, 4, 5, 7}).Divide(2, 3)); got != "[0-1,4 2,5,7]" {
		t.Errorf("got %s", got)
	}
}

func TestDiscover(t *testing.T) {
	const halves = "[0-1,4-5 2]"
	got := discover(twoPackages(), Set{0, 1, 2, 4, 5})
	for unit, want := range map[Unit]string{HWThread: "[0 4 1 5 2]", Core: "[0,4 1,5 2]", L1Cache: "[]", L3Cache: halves, NUMA: halves, Package: halves} {
		if fmt.Sprint(got[unit]) != want {
			t.Errorf("%s: got %v, want %s", unit, got[unit], want)
		}
	}
	if got := fmt.Sprint(discover(files(), Set{2, 3})); got != "map[core:[2 3] hwthread:[2 3] numa:[2-3] package:[2-3]]" {
		t.Errorf("with no sysfs: got %s", got)
	}
}

// Many machines give consecutive numbers to the CPUs of different packages.
func TestLogicalOrder(t *testing.T) {
	var pairs []string
	for cpu := range 4 {
		dir := fmt.Sprint("cpu/cpu", cpu, "/topology/")
		pairs = append(pairs, dir+"thread_siblings_list", fmt.Sprint(cpu), dir+"core_siblings_list", fmt.Sprint(cpu%2, ",", cpu%2+2))
	}
	if got := fmt.Sprint(discover(files(pairs...), Set{0, 1, 2, 3})[Core]); got != "[0 2 1 3]" {
		t.Errorf("got %s", got)
	}
}

func TestBadXML(t *testing.T) {
	for _, text := range []string{"", "<topology>", "<topology/>", `<topology><object type="PU" cpuset="all"/></topology>`} {
		if got, err := ParseXML(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestOnHost(t *testing.T) {
	for value, want := range map[string]int{"96": 96, "": Available(), "0": Available()} {
		t.Setenv(HostVar, value)
		if OnHost() != want {
			t.Errorf("%q: got %d, want %d", value, OnHost(), want)
		}
	}
}
