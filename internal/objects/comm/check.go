package comm

import "slices"

// SetChecked is for an interface that gives the communicator to the program. Under --check
// the checker then follows it, unless it has a process of another job, which may not be checked.
func (c *Comm) SetChecked() {
	if c.process.Checker() != nil && int(slices.Max(c.whole.peers)) < c.process.Size() {
		c.p2p.SetChecked()
		c.coll.SetChecked()
	}
}
