// Package bench times gomca beside other MPI libraries. It plans rows, runs
// them as jobs and reports; the loops are in package kernel and its C twin.
package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Row is one line of the report.
type Row struct {
	Lineup  string `json:"lineup,omitempty"` // a key of lineups
	Kernel  string `json:"kernel"`
	Bytes   int    `json:"bytes"`
	Micros  int    `json:"micros,omitempty"`  // of a kernel that takes a time in place of a size
	Buffers string `json:"buffers,omitempty"` // Alloc, Unaligned, Win, or empty for ordinary ones
	Ranks   int    `json:"ranks"`
}

// The kinds of buffer that are not ordinary.
const (
	Alloc     = "alloc"     // from mpi.Alloc; peers use ordinary ones
	Win       = "win"       // ordinary ones, and a window that MPI allocates
	Unaligned = "unaligned" // one element past an aligned address
)

// RowSyntax is the form of a row's name.
const RowSyntax = "[LINEUP-]KERNEL[-SIZE|-TIME][-alloc|-unaligned|-win][-nRANKS]"

// String returns the name that ParseRows reads.
func (r Row) String() string { return r.named(sizeName(r.Bytes)) }

// named returns the row's name with the given size, which may be empty.
func (r Row) named(size string) string {
	k, ranks := kernels[r.Kernel], "n"+strconv.Itoa(r.Ranks)
	switch {
	case k.micros != nil:
		size = timeName(r.Micros)
	case k.sizes == nil:
		size = ""
	}
	if k.ranks == nil {
		ranks = ""
	}
	return strings.Join(strings.Fields(strings.Join([]string{r.Lineup, r.Kernel, size, r.Buffers, ranks}, " ")), "-")
}

func (r Row) shmem() bool { return strings.HasPrefix(r.Kernel, "shmem-") }

// title names the row's table.
func (r Row) title() string {
	if r.shmem() {
		return lineups[r.Lineup].title + ": OpenSHMEM"
	}
	if group := kernels[r.Kernel].group; group != "" {
		return lineups[r.Lineup].title + ": " + group
	}
	return lineups[r.Lineup].title
}

func timeName(micros int) string {
	if micros%1e3 == 0 {
		return fmt.Sprintf("%dms", micros/1e3)
	}
	return fmt.Sprintf("%dus", micros)
}

// parseMicros reads a time such as 100us or 3ms.
func parseMicros(text string) (int, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Microsecond || d > maxTime {
		return 0, fmt.Errorf("bad time %q: want 1us to %v, such as 100us or 3ms", text, maxTime)
	}
	return int(d.Microseconds()), nil
}

// sizeName writes a size in the largest unit that keeps it exact.
func sizeName(bytes int) string {
	switch {
	case bytes >= 1e6 && bytes%5e5 == 0:
		return fmt.Sprintf("%gMB", float64(bytes)/1e6)
	case bytes > 0 && bytes%1e3 == 0:
		return fmt.Sprintf("%dkB", bytes/1e3)
	case bytes > 0 && bytes%(1<<20) == 0:
		return fmt.Sprintf("%dMiB", bytes>>20)
	}
	return strconv.Itoa(bytes)
}

// ParseSize reads a size such as 200, 1.5MB or 64KiB.
func ParseSize(text string) (int, error) {
	bytes, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil || bytes > maxSize {
		return 0, fmt.Errorf("bad size %q: want 0 to 1GiB, such as 200, 1.5MB or 64KiB", text)
	}
	return int(bytes), nil
}

// ParseRows turns names of rows and suites into rows, each once. A name that
// gives no size or no ranks stands for all of sizes or ranks, or, if those are
// empty, for the kernel's defaults.
func ParseRows(names []string, sizes, ranks []int) ([]Row, error) {
	var rows []Row
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		members, isSuite := suites[name]
		if !isSuite {
			members = []string{name}
		}
		for _, member := range members {
			more, err := expand(member, sizes, ranks)
			if err != nil {
				return nil, fmt.Errorf("row %q: %w", member, err)
			}
			for _, row := range more {
				if !slices.Contains(rows, row) {
					rows = append(rows, row)
				}
			}
		}
	}
	return rows, nil
}

func expand(name string, sizes, ranks []int) ([]Row, error) {
	rowName := regexp.MustCompile(`^(?:([a-z]+)-)??((?:shmem-)?[a-z]+)(?:-([0-9][^-]*))?(?:-(alloc|unaligned|win))?(?:-n([0-9]+))?$`)
	parts := rowName.FindStringSubmatch(name)
	if parts == nil {
		return nil, fmt.Errorf("want %s, such as latency-8, or a suite: %s", RowSyntax, keys(suites))
	}
	row := Row{Lineup: parts[1], Kernel: parts[2], Buffers: parts[4]}
	k, known := kernels[row.Kernel]
	if !known {
		return nil, fmt.Errorf("no kernel or suite is called %q. Kernels: %s. Suites: %s", row.Kernel, keys(kernels), keys(suites))
	}
	if _, known := lineups[row.Lineup]; !known {
		return nil, fmt.Errorf("no lineup is called %q. Lineups: %s", row.Lineup, keys(lineups))
	}
	parse, defaults, amount := ParseSize, k.sizes, &row.Bytes
	if k.micros != nil {
		parse, defaults, amount, sizes = parseMicros, k.micros, &row.Micros, nil
	}
	amounts, err := choose("size", parts[3], parse, sizes, defaults, 0)
	if err != nil {
		return nil, err
	}
	ranks, err = choose("number of ranks", parts[5], strconv.Atoi, ranks, k.ranks, 2)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for _, row.Ranks = range ranks {
		for _, *amount = range amounts {
			if err := row.validate(); err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// choose picks the values of one part of a row: what its name says, else what
// was asked for all rows, else the kernel's defaults. A kernel with no defaults
// takes only the fixed value.
func choose(part, named string, parse func(string) (int, error), asked, defaults []int, fixed int) ([]int, error) {
	switch {
	case named != "" && defaults == nil:
		return nil, fmt.Errorf("this kernel takes no %s", part)
	case defaults == nil:
		return []int{fixed}, nil
	case named != "":
		value, err := parse(named)
		return []int{value}, err
	case len(asked) > 0:
		return asked, nil
	}
	return defaults, nil
}

func (r Row) validate() error {
	limit := cmp.Or(kernels[r.Kernel].maxSize, maxSize)
	switch {
	case r.Ranks < 1 || r.Ranks > maxRanks:
		return fmt.Errorf("want 1 to %d ranks, not %d", maxRanks, r.Ranks)
	case r.Ranks < 2 && kernels[r.Kernel].kills:
		return errors.New("this kernel kills a rank, so it needs at least 2")
	case r.Bytes > limit:
		return fmt.Errorf("this kernel's size is at most %d bytes", limit)
	case r.shmem() && !slices.ContainsFunc(lineups[r.Lineup].contenders, func(c contender) bool { return c.takes.row(r) }):
		return errors.New("this lineup has no OpenSHMEM rows")
	case r.shmem() && r.Buffers != "":
		return errors.New("OpenSHMEM kernels take no kind of buffer")
	case r.Buffers == Win && kernels[r.Kernel].group != windows:
		return errors.New("this kernel has no window")
	case r.Lineup == chainLineup && (r.Kernel != "latency" || r.Bytes != 8):
		return fmt.Errorf("the bare chain runs only %s-latency-8", chainLineup)
	}
	return nil
}

func keys[V any](table map[string]V) string {
	return strings.TrimPrefix(strings.Join(slices.Sorted(maps.Keys(table)), ", "), ", ")
}
