package core

import "github.com/gomca/gomca/mca"

// Stats takes the statistics of what is no component, under their full names.
func (p *Process) Stats() mca.Stats { return p.Stack.Selector.Stats() }

// Statistics returns those of the library and of every component, by name. It asks each
// plugin, so call it unlocked.
func (p *Process) Statistics() []mca.Statistic { return p.Stats().Read(p.Engine) }
