package cabi

import (
	"cmp"
	"context"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

func receiveTag(tag int) (int, error) {
	switch {
	case tag == mpiAnyTag:
		return core.AnyTag, nil
	case tag < 0:
		return 0, errclass.Tag.Errorf("%v %d: tags run from 0 to %d", core.ErrTag, tag, pml.MaxTag)
	}
	return tag, nil
}

func send(mode pml.Op, d data, dest, tag int, c *communicator) error {
	declare(d, d, false)
	if bytes, ok := d.plain(); ok && mode == pml.Send {
		return c.p2p.Send(bytes, dest, tag)
	}
	buf, err := d.buffer()
	if err == nil {
		_, err = c.p2p.Do(mode, buf, 1, dest, tag)
	}
	return err
}

func recv(d data, source, tag int, c *communicator, s *status) error {
	declare(d, d, false)
	if bytes, ok := d.plain(); ok {
		return s.take(c.p2p.Recv(bytes, 1, source, tag))
	}
	buf, err := d.buffer()
	if err != nil {
		return err
	}
	return s.take(c.p2p.Do(pml.Recv, buf, 1, source, tag))
}

// check finds the errors that the core would keep until the wait.
func (c *communicator) check(mode pml.Op, rank, tag int) error {
	if uint(rank) < uint(c.peers) && tag >= 0 {
		return nil
	}
	return c.p2p.Check(mode, rank, tag)
}

func begin(mode pml.Op, d data, rank, tag int, c *communicator, out *handle) error {
	declare(d, d, true)
	if err := c.check(mode, rank, tag); err != nil {
		return err
	}
	switch bytes, ok := d.plain(); {
	case ok && mode == pml.Send && c.p2p.TrySend(bytes, rank, tag):
		*out = sentRequest
	case ok && mode == pml.Recv:
		newRequest(out, &c.object).active = c.p2p.Irecv(bytes, 1, rank, tag)
	default:
		buf, err := d.buffer()
		if err != nil {
			return err
		}
		return hand(&c.object, c.p2p.Begin(mode, buf, 1, rank, tag), out)
	}
	return nil
}

// hand gives the program a request, unless that failed before it began.
func hand(subject *object, r core.Request, out *handle) error {
	err := r.Refusal()
	if err == nil {
		newRequest(out, subject).active = r
	}
	return err
}

func prepare(mode pml.Op, d data, rank, tag int, c *communicator, out *handle) error {
	declare(d, d, true)
	buf, err := d.buffer()
	if err != nil {
		return err
	}
	p, err := c.p2p.Prepare(mode, buf, 1, rank, tag)
	if err == nil {
		newRequest(out, &c.object).persistent = p
	}
	return err
}

func exchange(x *core.Exchange, out, in data) error {
	var sendErr, recvErr error
	x.Send, sendErr = out.buffer()
	x.Recv, recvErr = in.buffer()
	return cmp.Or(sendErr, recvErr)
}

func sendrecv(out data, dest, sendTag int, in data, source, recvTag int, c *communicator, s *status) error {
	declare(out, in, false)
	x := core.Exchange{Unit: 1, Dest: dest, SendTag: sendTag, Source: source, RecvTag: recvTag}
	if err := exchange(&x, out, in); err != nil {
		return err
	}
	return s.take(c.p2p.Sendrecv(&x))
}

func isendrecv(out data, dest, sendTag int, in data, source, recvTag int, c *communicator, r *handle) error {
	declare(out, in, true)
	x := core.Exchange{Unit: 1, Dest: dest, SendTag: sendTag, Source: source, RecvTag: recvTag}
	if err := exchange(&x, out, in); err != nil {
		return err
	}
	return hand(&c.object, c.p2p.Isendrecv(&x), r)
}

func sendrecvReplace(d data, dest, sendTag, source, recvTag int, c *communicator, s *status) error {
	return sendrecv(d, dest, sendTag, d, source, recvTag, c, s)
}

func isendrecvReplace(d data, dest, sendTag, source, recvTag int, c *communicator, r *handle) error {
	return isendrecv(d, dest, sendTag, d, source, recvTag, c, r)
}

// message is one that a matched probe has claimed.
type message struct {
	core.Message
	comm *communicator
}

var messages = table[message]{kind: messageKind}

// look is every kind of probe. Those that wait have no flag.
func (c *communicator) look(mode pml.Op, source, tag int, flag *int32, m *core.Message, s *status) (found bool, err error) {
	found, err = c.p2p.Probe(context.Background(), mode, source, tag, m)
	if flag != nil {
		*flag = truth(found)
	}
	if !found || err != nil {
		return false, err
	}
	return true, s.take(m.Status(1))
}

func probe(mode pml.Op, source, tag int, c *communicator, flag *int32, s *status) error {
	_, err := c.look(mode, source, tag, flag, new(core.Message), s)
	return err
}

func claim(mode pml.Op, source, tag int, c *communicator, flag *int32, out *handle, s *status) error {
	var m core.Message
	found, err := c.look(mode, source, tag, flag, &m, s)
	switch {
	case !found:
		*out = mpiMessageNull
	case source == mpiProcNull:
		*out = mpiMessageNoProc
	default:
		*out = messages.add(&message{m, c})
	}
	return err
}

func imrecv(d data, ref, out *handle) error {
	declare(d, d, true)
	buf, err := d.buffer()
	if *ref == mpiMessageNoProc && err == nil {
		p, err := process()
		if err != nil {
			return err
		}
		*ref = mpiMessageNull
		return hand(nil, p.NewComm(0, nil).Begin(pml.Recv, mca.Buffer{}, 1, core.ProcNull, 0), out)
	}
	m, messageErr := messages.get(*ref)
	switch {
	case messageErr != nil:
		return cmp.Or(err, messageErr)
	case err != nil:
		return m.comm.Blame(err)
	}
	return cmp.Or(messages.free(ref), hand(&m.comm.object, m.Begin(buf, 1), out))
}

func mrecv(d data, ref *handle, s *status) error {
	var r handle
	if err := imrecv(d, ref, &r); err != nil {
		return err
	}
	return wait(&r, s)
}
