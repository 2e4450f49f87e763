// Package cpus tells how many CPUs a process may really use, and which.
package cpus

import (
	"os"
	"slices"
	"strconv"

	"github.com/gomca/gomca/internal/ranges"
)

// HostVar names the environment variable in which mcarun gives its ranks the
// number of CPUs that they share on their host, before any binding.
const HostVar = "GOMCA_HOST_CPUS"

// Available returns how many CPUs this process can keep busy: those of its
// affinity mask, or fewer under a cgroup quota. It is at least 1.
func Available() int { return Shared([]Set{Allowed()}) }

// Shared is Available for the processes of this host that have those masks.
func Shared(masks []Set) int {
	n := len(Union(masks...))
	if limit := quota(os.DirFS("/")); limit > 0 {
		n = min(n, int(limit)) // rounded down: spinning on a part of a CPU gets the whole job throttled
	}
	return max(n, 1)
}

// OnHost returns how many CPUs the job's ranks share on this host: what mcarun
// says, or else Available.
func OnHost() int {
	if n, err := strconv.Atoi(os.Getenv(HostVar)); err == nil && n > 0 {
		return n
	}
	return Available()
}

// Set is a list of CPU numbers in rising order.
type Set []int

// String writes the set as the kernel does: 0-3,8.
func (s Set) String() string { return ranges.Format(s) }

// Has reports whether cpu is in the set.
func (s Set) Has(cpu int) bool {
	_, found := slices.BinarySearch(s, cpu)
	return found
}

// Union returns the CPUs that are in any of the sets.
func Union(sets ...Set) Set {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
}

// ParseList reads numbers as the kernel writes CPUs, such as 8,0-3, and keeps their order.
func ParseList(text string) ([]int, error) { return ranges.Parse(text, maxCPUs-1) }
