package oshmem

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/gomca/gomca/mca"
)

const (
	defaultHeapSize = 256 << 20
	maxHeapSize     = 1 << 42
)

// sizeVariables are the standard's name, its older one, and Open MPI's.
var sizeVariables = []string{"SHMEM_SYMMETRIC_SIZE", "SMA_SYMMETRIC_SIZE", "SHMEM_SYMMETRIC_HEAP_SIZE"}

// sizeSyntax is the standard's, by which any text may follow a suffix.
var sizeSyntax = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) *(?:([kmgt]).*|b)?$`)

// heapSize reads the first of sizeVariables that is set.
func heapSize(getenv func(string) string) (int, error) {
	for _, name := range sizeVariables {
		text := strings.Trim(getenv(name), " \t\r\n\"'")
		if text == "" {
			continue
		}
		parts := sizeSyntax.FindStringSubmatch(strings.ToLower(text))
		if parts == nil {
			return 0, fmt.Errorf("%s=%q is not a size: give bytes, or a number with K, M, G or T, as in 512M or 1.5G", name, text)
		}
		size, _ := strconv.ParseFloat(parts[1], 64) // too large a number gives infinity
		if parts[2] != "" {
			size *= math.Pow(1024, float64(1+strings.Index("kmgt", parts[2])))
		}
		if size > maxHeapSize {
			return 0, fmt.Errorf("%s=%q is too large: the most is %dT", name, text, maxHeapSize>>40)
		}
		return int(math.Ceil(size)), nil
	}
	return defaultHeapSize, nil
}

// The version of OpenSHMEM, and the name of this implementation.
const (
	MajorVersion = 1
	MinorVersion = 5
	Name         = "gomca " + mca.Version
)

// greet prints what the standard's variables ask for.
func (w *World) greet() {
	asked := func(name string) bool { return os.Getenv("SHMEM_"+name)+os.Getenv("SMA_"+name) != "" }
	if asked("VERSION") || asked("INFO") {
		fmt.Fprintf(os.Stderr, "%s, OpenSHMEM %d.%d\n", Name, MajorVersion, MinorVersion)
	}
	if asked("INFO") {
		fmt.Fprintf(os.Stderr, `  SHMEM_VERSION         if set, print the version at start-up
  SHMEM_INFO            if set, print this text at start-up
  SHMEM_SYMMETRIC_SIZE  the size of each PE's heap: %d bytes
Components are tuned by parameters, which "mcainfo --all" lists.
`, w.heap.size)
	}
}
