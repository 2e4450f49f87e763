package hosts

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// slurmGroup is one item of a node list: its commas are all inside brackets.
	slurmGroup = regexp.MustCompile(`(\[[^\]]*\]|[^,])+`)
	// slurmTasks is one item of a task list: 4, or 4(x3) for three such hosts.
	slurmTasks = regexp.MustCompile(`^(\d+)(?:\(x(\d+)\))?$`)

	errTooMany = fmt.Errorf("it names more than %d hosts", MaxRanks)
)

// ParseSlurm reads an allocation from the values of SLURM_JOB_NODELIST, such as
// n[01-03],gpu1, and SLURM_TASKS_PER_NODE, such as 4(x3),2.
func ParseSlurm(nodes, tasks string) ([]Host, error) {
	var all []Host
	for _, group := range slurmGroup.FindAllString(nodes, -1) {
		if err := expand(&all, "", group); err != nil {
			return nil, fmt.Errorf("cannot read Slurm's node list %.80q: %w", nodes, err)
		}
	}
	slots, err := parseTasks(tasks, len(all))
	if err != nil {
		return nil, fmt.Errorf("cannot read Slurm's task list %.80q for the nodes %.80q: %w", tasks, nodes, err)
	}
	for i := range all {
		all[i].Slots = slots[i]
	}
	return all, nil
}

// expand appends the hosts whose names are done followed by a match of pattern.
func expand(all *[]Host, done, pattern string) error {
	prefix, rest, ranged := strings.Cut(pattern, "[")
	done += prefix
	if done != "" && !safeName.MatchString(done) || done == "" && !ranged {
		return fmt.Errorf("%.80q is not a host name", done)
	}
	if !ranged {
		if len(*all) == MaxRanks {
			return errTooMany
		}
		*all = append(*all, Host{Name: done})
		return nil
	}
	ranges, suffix, closed := strings.Cut(rest, "]")
	if !closed {
		return errors.New("a bracket is not closed")
	}
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, err := ParseCount("a node number", from, 0, 1<<30)
		if err != nil {
			return err
		}
		last, err := ParseCount("the end of a range", to, first, 1<<30)
		if err != nil {
			return err
		}
		if last-first >= MaxRanks {
			return errTooMany
		}
		for n := first; n <= last; n++ {
			if err := expand(all, fmt.Sprintf("%s%0*d", done, len(from), n), suffix); err != nil {
				return err
			}
		}
	}
	return nil
}

func parseTasks(text string, hosts int) ([]int, error) {
	var slots []int
	for item := range strings.SplitSeq(text, ",") {
		match := slurmTasks.FindStringSubmatch(item)
		if match == nil {
			return nil, fmt.Errorf("%.40q is not a count", item)
		}
		if match[2] == "" {
			match[2] = "1"
		}
		each, err := ParseCount("a task count", match[1], 0, MaxRanks)
		if err != nil {
			return nil, err
		}
		times, err := ParseCount("the number of nodes", match[2], 1, hosts-len(slots))
		if err != nil {
			return nil, err
		}
		slots = append(slots, slices.Repeat([]int{each}, times)...)
	}
	if len(slots) < hosts {
		return nil, errors.New("it covers too few nodes")
	}
	return slots, nil
}
