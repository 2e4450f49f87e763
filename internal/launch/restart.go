package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// AttemptVar tells a job that may be restarted which attempt it is, from 1.
const AttemptVar = "GOMCA_ATTEMPT"

// runAttempts runs a job until it succeeds, has used up its restarts, or fails in a way that another attempt cannot mend.
func runAttempts(ctx context.Context, job Job) *Failure {
	exports := job.Exports
	job.Began = cmp.Or(job.Began, time.Now()) // the time limit is for all attempts together
	for attempt := 1; ; attempt++ {
		if job.Restarts > 0 {
			job.Exports = append(slices.Clip(exports), fmt.Sprint(AttemptVar, "=", attempt))
		}
		job.Output.Append = attempt > 1
		h := newHead(job)
		failure := cmp.Or(h.run(ctx), h.family.deaths.outcome())
		if failure == nil || failure.Status == 0 || attempt > job.Restarts || !h.mayRestart() {
			return failure
		}
		if job.Output.Stderr != nil {
			fmt.Fprintf(job.Output.Stderr, "mcarun: %s\nmcarun: starting attempt %d of %d.\n", failure.Message, attempt+1, job.Restarts+1)
		}
	}
}

// mayRestart reports, after run, whether ranks have run, and nobody has asked for the job to end.
func (h *head) mayRestart() bool {
	if h.interrupted || h.signalled || h.screen.err != nil {
		return false
	}
	for _, r := range h.verdict.ranks {
		if r.pid != 0 {
			return true
		}
	}
	return false
}
