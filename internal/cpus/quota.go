package cpus

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// quota returns the tightest CPU quota, in CPUs, of this process's cgroups and
// all their visible ancestors, or 0 if there is none.
func quota(root fs.FS) float64 {
	var tightest float64
	memberships := readText(root, "proc/self/cgroup")
	for line := range strings.Lines(readText(root, "proc/self/mountinfo")) {
		// ID parent device root mountpoint options... - type source superoptions
		before, after, _ := strings.Cut(line, " - ")
		mount, kind := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(kind) < 3 {
			continue
		}
		var controller string // version 2 has one nameless hierarchy
		if kind[0] == "cgroup" && hasItem(kind[2], "cpu") {
			controller = "cpu"
		} else if kind[0] != "cgroup2" {
			continue
		}
		below := strings.TrimPrefix(cgroupOf(memberships, controller), mount[3])
		for dir := path.Join("/", below); ; dir = path.Dir(dir) {
			if q := quotaIn(root, path.Join(".", mount[4], dir)); q > 0 && (tightest == 0 || q < tightest) {
				tightest = q
			}
			if dir == "/" {
				break
			}
		}
	}
	return tightest
}

// cgroupOf finds a controller's path in the text of /proc/self/cgroup.
func cgroupOf(memberships, controller string) string {
	for line := range strings.Lines(memberships) {
		if f := strings.SplitN(strings.TrimSpace(line), ":", 3); len(f) == 3 && hasItem(f[1], controller) {
			return f[2]
		}
	}
	return "/"
}

// quotaIn reads one cgroup's own quota, which is not positive if it has none.
func quotaIn(root fs.FS, dir string) float64 {
	text := readText(root, dir+"/cpu.max")
	if text == "" {
		text = readText(root, dir+"/cpu.cfs_quota_us") + " " + readText(root, dir+"/cpu.cfs_period_us")
	}
	var allowed, period float64
	if _, err := fmt.Sscan(text, &allowed, &period); err != nil || period <= 0 {
		return 0
	}
	return allowed / period
}

func hasItem(commaList, item string) bool {
	return slices.Contains(strings.Split(commaList, ","), item)
}

// readText returns a file's text, or nothing if it cannot be read.
func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return string(text)
}
