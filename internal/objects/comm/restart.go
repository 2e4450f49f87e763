package comm

import "github.com/gomca/gomca/internal/runtime/core"

func init() { core.OnRestart(forgetPredefined) }

func forgetPredefined() {
	predefined.Lock()
	defer predefined.Unlock()
	clear(predefined.comms[:])
}

// Group returns the members, which are known before the process has started.
func (which Predefined) Group(p *core.Process) *Group {
	self := int32(p.Rank())
	if which == Self {
		return newGroup(self, []int32{self})
	}
	return newGroup(self, p.World())
}
