package file

import (
	"cmp"
	"errors"
	"fmt"
	"syscall"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/mca"
)

// team is the ranks of a file, in a communicator of its own.
type team struct{ comm *comm.Comm }

// The tags of its messages.
const (
	tagRuns = iota
	tagData
	tagRequest
	// Each request to the coordinator has its own tag for the reply, from this one on.
	firstReplyTag
	replyTags = 1 << 14
)

func (t team) rank() int  { return t.comm.Rank() }
func (t team) ranks() int { return t.comm.Group().Size() }

func bufferOf[T any](values []T) mca.Buffer { return mca.Buffer{Bytes: elem.Bytes(values)} }

func allreduce[T any](t team, mine T, op *reduce.Op) (T, error) {
	both := []T{mine, mine}
	err := t.comm.Collective().Allreduce(elem.Bytes(both[:1]), elem.Bytes(both[1:]), op)
	return both[1], err
}

func allgather[T any](t team, mine T) ([]T, error) {
	all := make([]T, t.ranks())
	return all, t.comm.Collective().Run(&coll.Call{Kind: coll.Allgather, Send: bufferOf([]T{mine}), Recv: bufferOf(all)})
}

func bcast[T any](t team, values []T, root int) error {
	return t.comm.Collective().Run(&coll.Call{Kind: coll.Bcast, Root: root, Recv: bufferOf(values)})
}

// vote is the lowest rank that has failed, and the range of a value.
type vote struct{ failed, least, most int }

var countVotes = reduce.Of(func(a, b vote) vote {
	return vote{min(a.failed, b.failed), min(a.least, b.least), max(a.most, b.most)}
}, true)

// agree returns this rank's fault, or else that of the lowest rank that has one.
// No rank returns before all have called it.
func (t team) agree(fault error) error { return t.agreeOn(fault, "", 0) }

// agreeOn is an agree that also fails unless every rank gives the same value.
func (t team) agreeOn(fault error, what string, value int) error {
	mine := vote{t.ranks(), value, value}
	if fault != nil {
		mine.failed = t.rank()
	}
	all, err := allreduce(t, mine, countVotes)
	switch {
	case err != nil:
		return cmp.Or(fault, err)
	case all.failed < t.ranks():
		return t.spread(fault, all.failed)
	case all.least != all.most:
		return errclass.NotSame.Errorf("%s differs between the ranks, and must be the same on all", what)
	}
	return nil
}

// onRoot runs f on rank 0 while all others wait, if the ranks agree on a value.
func (t team) onRoot(fault error, what string, value int, f func() error) error {
	err := t.agreeOn(fault, what, value)
	if err != nil {
		return err
	}
	if t.rank() == 0 {
		err = f()
	}
	return t.agree(err)
}

// spread gives the fault of one rank to those that have none.
func (t team) spread(fault error, from int) error {
	type header struct {
		class  errclass.Code
		errno  syscall.Errno
		length int
	}
	head := make([]header, 1)
	var text []byte
	if t.rank() == from {
		errno, _ := errors.AsType[syscall.Errno](fault)
		text = []byte(fault.Error())
		head[0] = header{errclass.Of(fault), errno, len(text)}
	}
	err := bcast(t, head, from)
	if err == nil {
		text = append(text, make([]byte, head[0].length-len(text))...)
		err = bcast(t, text, from)
	}
	err = cmp.Or(fault, err)
	if err != nil {
		return err
	}
	return head[0].class.Errorf("%w", &peerError{from, string(text), head[0].errno})
}

// peerError is the error of another rank.
type peerError struct {
	rank  int
	text  string
	errno syscall.Errno
}

func (e *peerError) Error() string { return fmt.Sprintf("%s (on rank %d)", e.text, e.rank) }

func (e *peerError) Unwrap() error {
	if e.errno == 0 {
		return nil
	}
	return e.errno
}
