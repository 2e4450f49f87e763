package collparams

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/mca/coll"
	"github.com/gomca/gomca/params"
)

// Range is the numbers from Least to Most.
type Range struct{ Least, Most int }

// All is the range of a condition that a rule leaves out.
var All = Range{0, coll.AnySize}

func (r Range) holds(n int) bool { return r.Least <= n && n <= r.Most }

func (r Range) String() string {
	switch r.Most {
	case r.Least:
		return strconv.Itoa(r.Least)
	case All.Most:
		return fmt.Sprint(r.Least, "-")
	}
	return fmt.Sprint(r.Least, "-", r.Most)
}

// Rule names the algorithm for some calls of a collective. Bytes is the size of a call, as [coll.Shape] defines it.
type Rule struct {
	Algorithm           string
	Ranks, Hosts, Bytes Range
}

// conditionNames are the words for a rule's conditions, in their order.
var conditionNames = []string{"ranks", "hosts", "bytes"}

func (r *Rule) conditions() []*Range { return []*Range{&r.Ranks, &r.Hosts, &r.Bytes} }

// String is the rule as a parameter has it, such as "ring:ranks=8:bytes=4096-65536".
func (r Rule) String() string {
	text := r.Algorithm
	for i, condition := range r.conditions() {
		if *condition != All {
			text += fmt.Sprintf(":%s=%v", conditionNames[i], *condition)
		}
	}
	return text
}

func parseRule(text string, algorithm params.Spec) (rule Rule, err error) {
	parts := strings.Split(text, ":")
	rule = Rule{Ranks: All, Hosts: All, Bytes: All}
	rule.Algorithm, err = algorithm.Normalize(strings.TrimSpace(parts[0]))
	if err != nil {
		return rule, fmt.Errorf("it must begin with an algorithm: %w", err)
	}
	seen := map[int]bool{}
	for _, part := range parts[1:] {
		name, value, _ := strings.Cut(part, "=")
		i := slices.Index(conditionNames, strings.ToLower(strings.TrimSpace(name)))
		if i < 0 || seen[i] {
			return rule, fmt.Errorf("%q is no condition, or is repeated: want each of ranks=, hosts= and bytes= at most once", part)
		}
		seen[i] = true
		*rule.conditions()[i], err = parseRange(value)
		if err != nil {
			return rule, fmt.Errorf("%q: %w", part, err)
		}
	}
	return rule, nil
}

var errRange = errors.New("want a number, or a rising range such as 4k-1m or 16-")

func parseRange(text string) (Range, error) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	} else if strings.TrimSpace(last) == "" {
		last = strconv.Itoa(All.Most)
	}
	least, leastErr := parseNumber(first)
	most, mostErr := parseNumber(last)
	if leastErr != nil || mostErr != nil || least > most {
		return Range{}, errRange
	}
	return Range{least, most}, nil
}

func parseNumber(text string) (int, error) {
	digits, err := params.Spec{Kind: params.KindSize}.Normalize(strings.TrimSpace(text))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(digits)
}

// Ruled returns the algorithm of the first rule that holds for a call, or "" for auto, and the
// sizes round the call's for which the answer is the same.
func (t *Tuning) Ruled(shape coll.Shape, size int) (algorithm string, same Range) {
	same = All
	for _, rule := range t.Rules[shape.Kind] {
		switch {
		case !rule.Ranks.holds(shape.Ranks) || !rule.Hosts.holds(shape.HostCount()):
		case size < rule.Bytes.Least:
			same.Most = min(same.Most, rule.Bytes.Least-1)
		case size > rule.Bytes.Most:
			same.Least = max(same.Least, rule.Bytes.Most+1)
		default:
			same = Range{max(same.Least, rule.Bytes.Least), min(same.Most, rule.Bytes.Most)}
			if rule.Algorithm == auto {
				return "", same
			}
			return rule.Algorithm, same
		}
	}
	return "", same
}
