package kernel

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/gomca/gomca/mpi"
)

const partitions = 16

// openPartitioned is a ping-pong of partitioned transfers. Each partition is numbered and made
// ready by itself, and the answer's receive is started before the send.
func openPartitioned(t *task) loop {
	each := max(word, t.bytes/partitions)
	e := t.endOf(0, each*partitions, each*partitions)
	run := func(n int) error {
		out, sendErr := mpi.PsendInit(e.world, e.out, partitions, e.peer, 0)
		in, recvErr := mpi.PrecvInit(e.world, e.in, partitions, e.peer, 0)
		err := cmp.Or(sendErr, recvErr)
		for ; n > 0 && err == nil; n-- {
			e.seq++
			receiving := in.Start()
			if e.leads {
				err = cmp.Or(e.sendPartitions(out, each), e.awaitPartitions(receiving, each))
			} else {
				err = cmp.Or(e.awaitPartitions(receiving, each), e.sendPartitions(out, each))
			}
		}
		return errors.Join(err, out.Free(), in.Free())
	}
	verify := func() error {
		if string(e.in) != string(e.out) {
			return errPayload
		}
		return nil
	}
	return loop{run, verify, 2}
}

func (e *end) sendPartitions(out *mpi.PartitionedSend, each int) error {
	sending := out.Start()
	for part := range partitions {
		binary.NativeEndian.PutUint64(e.out[part*each:], e.seq)
		if err := out.Ready(part); err != nil {
			return err
		}
	}
	_, err := sending.Wait()
	return err
}

func (e *end) awaitPartitions(receiving mpi.Request, each int) error {
	_, err := receiving.Wait()
	for part := range partitions {
		if err == nil && binary.NativeEndian.Uint64(e.in[part*each:]) != e.seq {
			return errPayload
		}
	}
	return err
}
