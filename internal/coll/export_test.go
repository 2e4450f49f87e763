package coll

import "github.com/gomca/gomca/internal/coll/collparams"

// Pretend gives a new communicator other parameters and hosts than the job's.
func (c *Comm) Pretend(tuning collparams.Tuning, hostOf []int) { c.tuning, c.hostOf = &tuning, hostOf }

// HasBoard reports whether the rank runs collectives through shared memory.
func (c *Comm) HasBoard() bool { return c.all.onHost().board != nil }
