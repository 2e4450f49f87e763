package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomca/gomca/mpi"
)

// fileBytes is about what all ranks move in one call.
const fileBytes = 19_200_000

// blocks is a file, in the page cache, in which the ranks' blocks of the task's size alternate.
type blocks struct {
	*task
	file    *mpi.File
	out, in []byte
}

func openBlocks(t *task) *blocks {
	length, ranks := max(t.bytes, 1), t.world.Size()
	size := max(fileBytes/ranks/length, 1) * length
	b := &blocks{task: t, out: buffer[byte](t, size), in: buffer[byte](t, size)}
	for i := range b.out {
		b.out[i] = byte(i%251 + t.world.Rank())
	}
	t.err = errors.Join(t.err, b.open(length))
	return b
}

func (b *blocks) open(length int) (err error) {
	pid := []int{os.Getpid()}
	if err := mpi.Bcast(b.world, pid, 0); err != nil {
		return err
	}
	path := filepath.Join(os.TempDir(), fmt.Sprint("mcabench-", pid[0]))
	b.file, err = b.world.OpenFile(path, mpi.ModeReadWrite|mpi.ModeCreate|mpi.ModeExclusive)
	if err != nil {
		return err
	}
	// With no name the file cannot outlive a job that is killed, and emptied it never reaches the disk.
	if b.world.Rank() == 0 {
		err = os.Remove(path)
	}
	b.cleanup = append(b.cleanup, func() error { return cmp.Or(b.file.SetSize(0), b.file.Close()) })
	view := mpi.FileStrided[byte](length, length*b.world.Size())
	return cmp.Or(err, b.file.SetView(int64(length*b.world.Rank()), view), b.write(1), b.world.Barrier())
}

func (b *blocks) write(n int) (err error) {
	for ; n > 0 && err == nil; n-- {
		b.out[0]++
		b.out[len(b.out)-1]++
		_, err = mpi.FileWriteAll(b.file, b.out, 0)
	}
	return err
}

func (b *blocks) read(n int) error {
	for last := len(b.in) - 1; n > 0; n-- {
		b.in[0], b.in[last] = ^b.out[0], ^b.out[last]
		if _, err := mpi.FileReadAll(b.file, b.in, 0); err != nil || b.in[0] != b.out[0] || b.in[last] != b.out[last] {
			return cmp.Or(err, errPayload)
		}
	}
	return nil
}

func (b *blocks) verify() error {
	if err := b.read(1); err != nil || string(b.in) != string(b.out) {
		return cmp.Or(err, errPayload)
	}
	return nil
}

func openFileWrite(t *task) loop {
	b := openBlocks(t)
	return loop{b.write, b.verify, 1}
}

func openFileRead(t *task) loop {
	b := openBlocks(t)
	return loop{b.read, b.verify, 1}
}
