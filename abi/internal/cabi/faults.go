package cabi

import (
	"math"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/runtime/builtin/mpiparams"
	"github.com/gomca/gomca/internal/runtime/core"
)

func commRevoke(c *communicator) error { return c.Revoke() }

func commIsRevoked(c *communicator, flag *int32) error {
	revoked, err := c.Revoked()
	*flag = truth(revoked)
	return err
}

func commShrink(c *communicator, out *handle) error { return c.yields(out)(c.Shrink()) }

func commIshrink(c *communicator, out, request *handle) error {
	return hand(&c.object, c.Ishrink(c.origin(nil).reserve(out).become), request)
}

func commAgree(c *communicator, flag *int32) (err error) {
	*flag, err = c.Agree(*flag)
	return err
}

func commIagree(c *communicator, flag *int32, request *handle) error {
	return hand(&c.object, c.Iagree(*flag, func(agreed int32) { *flag = agreed }), request)
}

func commGetFailed(c *communicator, out *handle) error {
	failed, err := c.Failed()
	if err != nil {
		return err
	}
	return newGroup(failed, c.session, out)
}

func commAckFailed(c *communicator, count int, out *int32) error {
	if count < 0 {
		return badArgument("num_to_ack is %d, and must be at least 0", count)
	}
	acknowledged, err := c.Acknowledge(count)
	*out = int32(acknowledged)
	return err
}

func commFailureAck(c *communicator) error { return commAckFailed(c, math.MaxInt32, new(int32)) }

func commFailureGetAcked(c *communicator, out *handle) error {
	acknowledged, err := c.Acknowledged()
	if err != nil {
		return err
	}
	return newGroup(acknowledged, c.session, out)
}

// truths are the values of the attribute MPIX_FT.
var truths = [...]*int32{new(int32(0)), new(int32(1))}

var initialHandlers = map[string]*base.Handler{"mpi_errors_abort": base.ErrorsAbort, "mpi_errors_return": base.ErrorsReturn}

// setInitialHandler leaves the default unset, so that an error of no object finds the handler that a program sets.
func setInitialHandler(p *core.Process) {
	name := mpiparams.InitialErrhandler.Get(p.Settings.Scope(""))
	environmentInfo.Set("mpi_initial_errhandler", name)
	if handler := initialHandlers[name]; handler != nil {
		_ = commSubject(mpiCommWorld).SetHandler(handler) // a predefined one serves any object
		_ = commSubject(mpiCommSelf).SetHandler(handler)
	}
}
