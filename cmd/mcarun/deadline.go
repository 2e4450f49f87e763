package main

import (
	"fmt"
	"os"
	"time"

	"github.com/gomca/gomca/internal/launch"
)

// lastWordsTime is how long a process that is past its limit waits to print why.
const lastWordsTime = time.Second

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
