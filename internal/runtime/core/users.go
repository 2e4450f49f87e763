package core

import (
	"sync"

	"github.com/gomca/gomca/params"
)

// shared is the one Process that the interfaces of a program use together.
var shared struct {
	sync.Mutex
	process *Process
	users   int
	err     error // why nobody can join any more
}

// Join returns the program's Process, which its first user starts with these
// parameters. A process has one launcher connection, so it cannot start again
// after the last user has left.
func Join(commandLine []params.Setting) (*Process, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.process == nil && shared.err == nil {
		shared.process, shared.err = Init(commandLine)
	}
	if shared.err != nil {
		return nil, shared.err
	}
	shared.users++
	return shared.process, nil
}

// Leave undoes one Join. The last user's finalizes the process.
func (p *Process) Leave() error {
	shared.Lock()
	defer shared.Unlock()
	if shared.users--; shared.users > 0 {
		return nil
	}
	shared.err = ErrFinalized
	return p.Finalize()
}

// LeaveAfter is Leave for an interface whose own finalization, last, waits for
// every rank. Those that wait for this rank elsewhere meanwhile learn that it
// will not come.
func (p *Process) LeaveAfter(last func() error) error {
	shared.Lock()
	only := shared.users == 1
	shared.Unlock()
	p.monitor.setLeaving(true, only)
	err := last()
	p.monitor.setLeaving(only, only)
	if err != nil {
		return err
	}
	return p.Leave()
}
