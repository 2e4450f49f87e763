// Package ranges reads and writes lists of numbers in their brief form.
package ranges

import (
	"fmt"
	"strconv"
	"strings"
)

// Format writes numbers as the kernel writes CPUs: "0-3,8".
func Format(numbers []int) string {
	var runs []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		run := strconv.Itoa(numbers[0])
		if n > 1 {
			run += "-" + strconv.Itoa(numbers[n-1])
		}
		runs, numbers = append(runs, run), numbers[n:]
	}
	return strings.Join(runs, ",")
}

// Ranks gives "rank 3" or "ranks 0-2,5".
func Ranks(ranks []int) string {
	if len(ranks) == 1 {
		return "rank " + Format(ranks)
	}
	return "ranks " + Format(ranks)
}

// Parse reads what Format writes, in any order. No number may exceed most, or be given twice.
func Parse(text string, most int) ([]int, error) {
	var numbers []int
	seen := map[int]bool{}
	for run := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(run, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(strings.TrimSpace(from))
		last, badLast := strconv.Atoi(strings.TrimSpace(to))
		if badFirst != nil || badLast != nil || last < first || last > most {
			return nil, fmt.Errorf("%.40q is not a number or a rising range, from 0 to %d", run, most)
		}
		for n := first; n <= last; n++ {
			if seen[n] {
				return nil, fmt.Errorf("%d is listed twice", n)
			}
			seen[n] = true
			numbers = append(numbers, n)
		}
	}
	return numbers, nil
}
