package kernel

import (
	"cmp"
	"encoding/binary"

	"github.com/gomca/gomca/mpi"
)

// openStrided is a ping-pong of every other word of a buffer, at both ends.
func openStrided(t *task) loop {
	words := max(1, t.bytes/word)
	e, last := t.end(0, 2*word*words), 2*word*(words-1)
	out, in := mpi.Strided(e.out, words, word, 2*word), mpi.Strided(e.in, words, word, 2*word)
	at := func(buf []byte, i int) uint64 { return binary.NativeEndian.Uint64(buf[i:]) }
	send := func() error {
		binary.NativeEndian.PutUint64(e.out, e.seq)
		binary.NativeEndian.PutUint64(e.out[last:], e.seq)
		return out.Send(e.world, e.peer, 0)
	}
	receive := func() error {
		if _, err := in.Recv(e.world, e.peer, 0); err != nil || at(e.in, 0) != e.seq || at(e.in, last) != e.seq {
			return cmp.Or(err, errPayload)
		}
		return nil
	}
	first, second := send, receive
	if !e.leads {
		first, second = receive, send
	}
	run := func(n int) (err error) {
		for ; n > 0 && err == nil; n-- {
			e.seq++
			err = first()
			if err == nil {
				err = second()
			}
		}
		return err
	}
	verify := func() error {
		for i := 0; i <= last; i += 2 * word {
			if at(e.in, i) != at(e.out, i) || at(e.in, i+word) != 0 {
				return errPayload
			}
		}
		return nil
	}
	return loop{run, verify, 2}
}
