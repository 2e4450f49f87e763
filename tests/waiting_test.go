package tests

import (
	"flag"
	"testing"
	"time"
)

var hugeMessages = flag.Bool("huge", false, "send messages of over 4 GiB, which takes 9 GiB of memory")

// Each scenario checks itself. Done wrongly, it would hang or far outlast its timeout.
func TestMessagesAndWaiting(t *testing.T) {
	for name, c := range map[string]struct {
		ranks int
		args  []string
	}{
		"more ranks than CPUs":         {8, []string{"barriers"}},
		"a waiting rank uses no CPU":   {3, []string{"idle"}},
		"freed requests finish":        {2, []string{"freed"}},
		"a freed receive is unmatched": {2, []string{"freed", "unmatched"}},
		"deep queues":                  {2, []string{"deep"}},
		"many goroutines":              {2, []string{"goroutines"}},
		"progress while asleep":        {2, []string{"overlap", "asleep"}},
		"progress while computing":     {2, []string{"overlap", "computing"}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, c.ranks, append([]string{"--"}, c.args...)...).Run(t).Succeeded(t)
		})
	}
}

func TestAFloodTakesLittleMemory(t *testing.T) {
	for _, placement := range []string{"auto", "plugin"} {
		job := scenario(t, 2, "--mca", "mca_base_placement", placement, "--", "flood")
		job.Timeout = 5 * time.Minute // beside other work, each of its many turns can take a time slice
		job.Run(t).Succeeded(t)
	}
}

func TestGoroutinesOnManyThreads(t *testing.T) {
	job := scenario(t, 2, "--", "goroutines")
	job.Env = []string{"GOMAXPROCS=8"}
	job.Run(t).Succeeded(t)
}

func TestLengthsHave64Bits(t *testing.T) {
	if !*hugeMessages {
		t.Skip("run with -huge")
	}
	job := scenario(t, 2, "--", "huge")
	job.Timeout = 5 * time.Minute
	job.Run(t).Succeeded(t)
}
