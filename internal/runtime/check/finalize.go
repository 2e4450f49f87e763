package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/gomca/gomca/mca/progress"
)

// The methods here are the checker's steps in Finalize, in their order. They take the lock
// themselves, and return the engine's error, which a mistake becomes.

// maxListed bounds the operations that one report names.
const maxListed = 5

// Arrive comes before Finalize waits for the other ranks.
func (c *Checker) Arrive() error {
	c.rank.Engine.Lock()
	defer c.rank.Engine.Unlock()
	c.finalizing = true
	c.events++
	var requests, claims []string
	for _, r := range slices.SortedFunc(maps.Values(c.requests), func(a, b *request) int { return cmp.Compare(a.serial, b.serial) }) {
		if !r.blocking && r.handle.Pending() {
			requests = append(requests, c.Here(r.site)+": no wait or test has completed its request before Finalize, and it has not been freed")
		}
	}
	for _, m := range c.claimed {
		claims = append(claims, fmt.Sprintf("%s: has matched a message from %s, and has not received it", c.Here(m.site), c.envelopeWords(m.source())))
	}
	slices.Sort(claims)
	c.failIfAny(NeverCompleted, requests)
	c.failIfAny(NeverReceived, claims)
	return c.rank.Engine.Err()
}

// failIfAny folds the lines that are alike.
func (c *Checker) failIfAny(kind Kind, lines []string) {
	counts := map[string]int{}
	var shown []string
	for _, line := range lines {
		counts[line]++
		if counts[line] == 1 && len(shown) < maxListed {
			shown = append(shown, line)
		}
	}
	more := len(lines)
	for i, line := range shown {
		more -= counts[line]
		if counts[line] > 1 {
			shown[i] += fmt.Sprintf(" (%d times)", counts[line])
		}
	}
	if more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	if shown != nil {
		c.Fail(kind, shown...)
	}
}

// StopReporting comes once every rank is in Finalize. It leaves no report on its way.
func (c *Checker) StopReporting() error {
	c.rank.Engine.Lock()
	defer c.rank.Engine.Unlock()
	c.watch.silent = true
	if c.watch.report == nil {
		return nil
	}
	return c.rank.Engine.Wait(&c.watch.report.Completion)
}

// Finish comes once every message that has a receive has arrived. It finds the rest, which
// nobody waits for: those of buffered sends, and of freed requests.
func (c *Checker) Finish(allgather func(mine []byte) ([][]byte, error)) error {
	close(c.watch.stop)
	<-c.watch.stopped
	engine := c.rank.Engine
	engine.Lock()
	mine, _ := json.Marshal(c.taken) // it holds nothing that can fail
	unfinished := []byte{byte(min(len(c.messages), 1))}
	engine.Unlock()
	flags, err := allgather(unfinished)
	if err != nil || !slices.ContainsFunc(flags, func(flag []byte) bool { return slices.Contains(flag, 1) }) {
		return err
	}
	all, err := allgather(mine)
	if err != nil {
		return err
	}
	engine.Lock()
	defer engine.Unlock()
	for peer, data := range all {
		var taken map[int32]uint64
		if err := json.Unmarshal(data, &taken); err != nil {
			return err
		}
		// The news of a match may still be on its way.
		if err := engine.WaitUntil(progress.When(func() bool { return c.sent[int32(peer)] == taken[int32(c.rank.Rank)] })); err != nil {
			return err
		}
	}
	var lines []string
	for _, m := range c.unfinishedMessages() {
		if m.Op.Sends() {
			lines = append(lines, fmt.Sprintf("%s: sends %d bytes to %s, which has called Finalize", c.Here(m.site), m.data.Size(), c.envelopeWords(m.Envelope)))
		}
	}
	c.failIfAny(NeverReceived, lines)
	return engine.Err()
}
