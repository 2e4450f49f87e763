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

// twoPackages describes two packages of two cores of two threads.
func twoPackages() (pairs []string) {
	for cpu := range 8 {
		dir := fmt.Sprint("cpu", cpu)
		pairs = append(pairs, dir+"/topology/thread_siblings_list", fmt.Sprint(cpu%4, ",", cpu%4+4),
			dir+"/topology/core_siblings_list", fmt.Sprint(cpu%4/2), fmt.Sprint(dir, "/node", cpu%4/2), "")
	}
	return pairs
}

func TestDivide(t *testing.T) {
	for ask, want := range map[[2]int]string{
		{2, 1}: "[0-1,4-5 2-3,6-7]", {3, 1}: "[0,4 1,5 2-3,6-7]", {4, 2}: "[0,4 1,5 2,6 3,7]",
		{5, 1}: "[0 1,4 5 2,6 3,7]", {8, 1}: "[0 4 1 5 2 6 3 7]",
	} {
		if got := fmt.Sprint(divide(files(twoPackages()...), Set{0, 1, 2, 3, 4, 5, 6, 7}, ask[0], ask[1])); got != want {
			t.Errorf("%d parts of at least %d: got %s, want %s", ask[0], ask[1], got, want)
		}
	}
	// Whole cores would leave the second part two CPUs.
	if got := fmt.Sprint(divide(files(twoPackages()...), Set{0, 1, 2, 4, 5, 7}, 2, 3)); got != "[0-1,4 2,5,7]" {
		t.Errorf("got %s", got)
	}
}

func TestSplit(t *testing.T) {
	pairs := twoPackages()
	for unit, want := range map[Unit]string{HWThread: "[0 1 2 4 5]", Core: "[0,4 1,5 2]", Package: "[0-1,4-5 2]", NUMA: "[0-1,4-5 2]"} {
		if got := fmt.Sprint(split(files(pairs...), Set{0, 1, 2, 4, 5}, unit)); got != want {
			t.Errorf("%s: got %s, want %s", unit, got, want)
		}
	}
}

func TestOnHost(t *testing.T) {
	for value, want := range map[string]int{"96": 96, "": Available(), "0": Available()} {
		if t.Setenv(HostVar, value); OnHost() != want {
			t.Errorf("%q: got %d, want %d", value, OnHost(), want)
		}
	}
}
