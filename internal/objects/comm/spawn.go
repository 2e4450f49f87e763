package comm

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/port"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca/bootstrap"
)

// In a spawn, the new job's rank 0 opens a port and gives its name to the launcher,
// which gives it to the root. The two groups then meet as they do by Accept and Connect.

// Spawn starts a job, and returns the intercommunicator to it. The request, or the
// fault that the root has found in its arguments, counts only on the root. So does
// the note, which is returned on all ranks.
func (c *Comm) Spawn(root int, request bootstrap.Spawn, fault error, note []byte) (inter *Comm, rootsNote []byte, err error) {
	class := errclass.Spawn
	if fault != nil {
		class = errclass.Of(fault)
	}
	return c.meetOver("Spawn", root, note, class, func() (*port.Conn, bool, error) {
		if fault != nil {
			return nil, false, fault
		}
		conn, err := launch(c.process, request)
		return conn, true, describe("cannot spawn", err)
	})
}

// launch starts a job, and reaches its rank 0.
func launch(p *core.Process, request bootstrap.Spawn) (*port.Conn, error) {
	spawner, err := p.Spawner()
	if err != nil {
		return nil, err
	}
	if err := p.Stack.CanConnect(); err != nil {
		return nil, err
	}
	request.Greeting, err = procs.ThisHost()
	if err != nil {
		return nil, err
	}
	request.Dir, _ = os.Getwd() // if it is gone, ranks start where the launcher did
	name, err := spawner.Spawn(request)
	if err != nil {
		return nil, err
	}
	return port.Dial(context.Background(), p.Settings, string(name))
}

// latestParent is the intercommunicator that meetParent has made.
var latestParent atomic.Pointer[Comm]

// Parent returns the intercommunicator to the group that spawned this job. It is nil
// if none did, and once it has been freed or disconnected.
func Parent(p *core.Process) *Comm {
	if parent := latestParent.Load(); parent.Check() == nil && parent.process == p {
		return parent
	}
	return nil
}

func init() { core.OnStart(meetParent) }

// meetParent ends Init in a job that was spawned.
func meetParent(p *core.Process) error {
	spawner, err := p.Spawner()
	if err != nil || !spawner.Spawned() {
		return nil
	}
	// All ranks ask before rank 0 can answer. A script's second program has no parent.
	greeting, err := spawner.Greeting()
	if err != nil || greeting == nil {
		return err
	}
	parent, _, err := World.Of(p).meetOver("Init", 0, nil, errclass.Spawn, func() (*port.Conn, bool, error) {
		own, err := offerPort(p, spawner, greeting)
		if err != nil {
			p.Fail(err) // which becomes the spawn's error
		}
		defer own.Close()
		ctx, cancel := withConnectTimeout(context.Background(), p)
		defer cancel()
		conn, err := own.Accept(ctx)
		return conn, false, err
	})
	if err != nil {
		// The spawn fails too, and says why.
		return errors.Join(err, spawner.Withdraw())
	}
	latestParent.Store(parent)
	return nil
}

// offerPort answers the spawn, whose greeting is its root's host.
func offerPort(p *core.Process, spawner bootstrap.Spawner, greeting []byte) (*port.Port, error) {
	host, err := procs.ThisHost()
	if err != nil {
		return nil, err
	}
	own, err := port.Open(p.Settings, !slices.Equal(greeting, host))
	if err != nil {
		return nil, err
	}
	return own, spawner.Answer([]byte(own.Name()))
}
