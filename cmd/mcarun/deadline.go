package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/gomca/gomca/internal/launch"
	"github.com/gomca/gomca/params"
)

// lastWordsTime is how long a process that is past its limit waits to print why.
const lastWordsTime = time.Second

// timeLimit returns what --timeout or MPIEXEC_TIMEOUT says, or 0.
func (o *options) timeLimit() (time.Duration, error) {
	origin, text := "--timeout ", o.timeout
	if text == "" {
		origin, text = "MPIEXEC_TIMEOUT=", os.Getenv("MPIEXEC_TIMEOUT")
	}
	limit := params.Duration("timeout", 0, "", params.Range(0, 10000*24*time.Hour))
	if err := limit.Spec().Check(cmp.Or(text, "0")); err != nil {
		return 0, fmt.Errorf("%s%s: %w", origin, text, err)
	}
	return limit.Get(params.Of("timeout", text).Scope("")), nil
}

// enforce ends this process, and so the job, once it has overrun its time limit
// by grace. It covers the waits that cannot be interrupted, such as on a pipe or
// a dead file server. doing says what the process is then stuck in.
func enforce(limit, grace time.Duration, doing string) (cancel func()) {
	if limit == 0 {
		return func() {}
	}
	timer := time.AfterFunc(limit+grace, func() {
		time.AfterFunc(lastWordsTime, func() { os.Exit(launch.StatusTimeout) })
		say(os.Stderr, fmt.Sprintf("the time limit of %v ran out %s.", limit, doing))
		os.Exit(launch.StatusTimeout)
	})
	return func() { timer.Stop() }
}
