// Package ranges writes rising lists of numbers briefly, for messages.
package ranges

import (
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
