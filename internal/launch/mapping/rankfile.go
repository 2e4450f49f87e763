package mapping

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
)

// Entry is the place of one rank, as a rankfile or a sequence of hosts gives it.
type Entry struct {
	Host   hosts.Host
	slots  []slotGroup // nil leaves the CPUs to the policy
	origin string      // the file and the line
}

// slotGroup is one part of a slot list. All its numbers are logical.
type slotGroup struct {
	packages []int // nil for the whole host
	cpus     []int // within each of those; nil for all
}

var (
	rankLine = regexp.MustCompile(`(?i)^rank ?(\S+?)=(\S+)(?: slots?=(.+))?$`)
	// slotItem is "CPUS", "PACKAGES:CORES" or "pPACKAGES", where a package may have an s or p before it, and a core a c.
	slotItem = regexp.MustCompile(`^(?:[ps]?([\d,-]+):c?([\d,-]+|\*)|[ps]([\d,-]+)|([\d,-]+|\*))$`)
	// nextPackage finds a comma that starts another package's cores, as in 0:1,1:1.
	nextPackage = regexp.MustCompile(`(:[^;:]*),([ps]?\d+:)`)
)

// ReadRankfile reads lines of "rank N=HOST slot=LIST", and returns them by rank.
// The hosts must be in pool, unless that is nil.
func ReadRankfile(path string, pool []hosts.Host) ([]Entry, error) {
	byRank, finder := map[int]Entry{}, hosts.NewFinder(pool)
	err := hosts.EachLine(path, "rankfile", func(number int, words []string) error {
		line := strings.Join(words, " ")
		match := rankLine.FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf(`cannot use %.80q: a line is "rank N=HOST slot=LIST"`, line)
		}
		rank, err := hosts.ParseCount("a rank", match[1], 0, hosts.MaxRanks-1)
		if err != nil {
			return err
		}
		if earlier, twice := byRank[rank]; twice {
			return fmt.Errorf("rank %d was already placed, at %s", rank, earlier.origin)
		}
		entry := Entry{origin: fmt.Sprintf("%s:%d", path, number)}
		entry.Host, err = parseHost(match[2], pool)
		if err == nil && pool != nil {
			entry.Host, err = finder.Find(entry.Host)
		}
		if err == nil && match[3] != "" {
			entry.slots, err = parseSlots(match[3])
		}
		byRank[rank] = entry
		return err
	})
	if err != nil {
		return nil, err
	}
	table := make([]Entry, max(len(byRank), 1))
	for rank := range table {
		table[rank] = byRank[rank]
		if table[rank].origin == "" {
			return nil, fmt.Errorf("%s: no line places rank %d: number the ranks from 0, without gaps", path, rank)
		}
	}
	return table, nil
}

func parseHost(name string, pool []hosts.Host) (hosts.Host, error) {
	if pool == nil {
		pool = []hosts.Host{hosts.Here()}
	}
	name, err := hosts.Resolve(name, pool)
	if err != nil {
		return hosts.Host{}, err
	}
	listed, err := hosts.ParseList(name)
	if err != nil {
		return hosts.Host{}, err
	}
	if len(listed) > 1 {
		return hosts.Host{}, errors.New("a rank runs on one host")
	}
	return listed[0], nil
}

var roundSeparator = regexp.MustCompile(` ?([,;:-]) ?`)

func parseSlots(text string) ([]slotGroup, error) {
	list := roundSeparator.ReplaceAllString(strings.ToLower(text), "$1")
	for nextPackage.MatchString(list) {
		list = nextPackage.ReplaceAllString(list, "$1;$2")
	}
	var groups []slotGroup
	for item := range strings.SplitSeq(list, ";") {
		match := slotItem.FindStringSubmatch(item)
		if match == nil {
			return nil, fmt.Errorf("cannot use slot=%.80s: write cores as 0-2,4, or a package and its cores as 1:0-2 or 1:*", text)
		}
		packages, badPackages := parseNumbers(match[1] + match[3])
		cores, badCores := parseNumbers(match[2] + match[4])
		if err := errors.Join(badPackages, badCores); err != nil {
			return nil, fmt.Errorf("cannot use slot=%.80s: %w", text, err)
		}
		groups = append(groups, slotGroup{packages, cores})
	}
	return groups, nil
}

func parseNumbers(text string) ([]int, error) {
	if text == "" || text == "*" {
		return nil, nil
	}
	return cpus.ParseList(text)
}

// resolve returns the CPUs that the entry names. A bare number counts units of the kind cpu.
func (e Entry) resolve(t cpus.Topology, cpu cpus.Unit) (cpus.Set, error) {
	var all []cpus.Set
	for _, group := range e.slots {
		if group.packages == nil {
			picked, err := pick(t[cpu], group.cpus, cpu, "it")
			if err != nil {
				return nil, err
			}
			all = append(all, picked...)
			continue
		}
		packages, err := pick(t[cpus.Package], group.packages, cpus.Package, "it")
		if err != nil {
			return nil, err
		}
		for _, within := range packages {
			cores := slices.DeleteFunc(slices.Clone(t[cpus.Core]), func(core cpus.Set) bool { return !within.Has(core[0]) })
			picked, err := pick(cores, group.cpus, cpus.Core, "that package")
			if err != nil {
				return nil, err
			}
			all = append(all, picked...)
		}
	}
	return cpus.Union(all...), nil
}

// pick returns the units with those logical numbers, or all for nil. owner is what has them.
func pick(units []cpus.Set, numbers []int, kind cpus.Unit, owner string) ([]cpus.Set, error) {
	if numbers == nil {
		return units, nil
	}
	var picked []cpus.Set
	for _, n := range numbers {
		if n >= len(units) {
			return nil, fmt.Errorf("there is no %s %d, since %s has %d that this job may use, numbered from 0", kind, n, owner, len(units))
		}
		picked = append(picked, units[n])
	}
	return picked, nil
}
