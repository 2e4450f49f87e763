package mpi_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// The shared pointer is served from inside the engine, so each pml must carry it.
var _ = everywhere(3, sharedPointerLosesNothing)

func TestFiles(t *testing.T) {
	mpitest.Run(t, 3, func(t *testing.T, w *mpi.Comm) {
		runChecks(t, w, []check{
			fileIsAnIOFile, fileSizes, readOnlyViewsMayOverlap, external32IsBigEndian, atomicWritesStayWhole, rankZeroServesWhileAsleep,
			nonBlockingCollectivesKeepTheirOrder, farPiecesTakeFewRounds, textIsSharedAtLineEnds, badFileCallsFailEverywhere, shortWriteFailsEverywhere,
		})
		must(w.OpenFile(sharedPath(t, w), mpi.ModeWriteOnly|mpi.ModeCreate)) // one left open must not hold up Finalize
	})
}

// fromRoot gives every rank the text of rank 0.
func fromRoot(t *testing.T, w *mpi.Comm, text string) string {
	padded := make([]byte, 512)
	copy(padded, text)
	ok(t, mpi.Bcast(w, padded, 0))
	return string(bytes.TrimRight(padded, "\x00"))
}

// sharedPath names a file in an empty directory.
func sharedPath(t *testing.T, w *mpi.Comm) string {
	if w.Rank() != 0 {
		return fromRoot(t, w, "")
	}
	return fromRoot(t, w, filepath.Join(t.TempDir(), "data"))
}

const scratchMode = mpi.ModeReadWrite | mpi.ModeCreate | mpi.ModeDeleteOnClose

func fileIsAnIOFile(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	f := must(w.OpenFile(path, scratchMode))
	ok(t, f.SetView(int64(2*w.Rank()), mpi.FileStrided[byte](2, 6)))
	mine := bytes.Repeat([]byte{'a' + byte(w.Rank()), 'A' + byte(w.Rank())}, 50)
	equal(t, must(io.Copy(f, bytes.NewReader(mine[:60]))), 60)
	equal(t, must(f.WriteAt(mine[60:], 60)), 40)
	ok(t, f.Sync())
	equal(t, string(must(os.ReadFile(path))), strings.Repeat("aAbBcC", 50))
	equal(t, must(f.Seek(0, io.SeekStart)), 0)
	ok(t, iotest.TestReader(f, mine), f.Close())
	equal(t, len(must(os.ReadDir(filepath.Dir(path)))), 0)
	refused(t, errorOf(f.Read(mine)), mpi.ErrFile, "closed")
	refused(t, (*mpi.File)(nil).Close(), mpi.ErrFile, "nil")
}

func fileSizes(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	ok(t, w.WriteFile(path, []byte("to be replaced")), w.WriteFile(path, []byte("abc")[:w.Rank()+1]))
	f := must(w.OpenFile(path, scratchMode|mpi.ModeAppend))
	equal(t, must(f.Seek(0, io.SeekCurrent)), 6)
	equal(t, must(f.SharedPosition()), 6)
	ok(t, f.Preallocate(9), f.Preallocate(2))
	equal(t, string(must(os.ReadFile(path))), "aababc\x00\x00\x00")
	ok(t, f.SetSize(4), f.SeekShared(-1, io.SeekEnd))
	equal(t, must(f.Size()), 4)
	equal(t, must(f.SharedPosition()), 3)
	ok(t, f.Close())
}

func readOnlyViewsMayOverlap(t *testing.T, w *mpi.Comm) {
	path, view := sharedPath(t, w), mpi.FileIndexed[byte]([]int{3, 1}, []int{0, 1}, 3)
	ok(t, w.WriteFile(path, []byte([]string{"abc", "de", "fg"}[w.Rank()])))
	f := must(w.OpenFile(path, mpi.ModeReadOnly))
	ok(t, f.SetView(0, view), f.SetHints(map[string]string{"collective_buffering": "true"}))
	got := make([]byte, 12)
	equal(t, string(got[:must(mpi.FileReadAll(f, got, 0))]), "abcbdefeg")
	ok(t, f.Close())
	f = must(w.OpenFile(path, scratchMode))
	refused(t, f.SetView(0, view), mpi.ErrIO, "overlap")
	ok(t, f.Close())
}

func external32IsBigEndian(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	f := must(w.OpenFile(path, scratchMode))
	ok(t, f.SetView(int64(4*w.Rank()), mpi.FileStrided[int32](1, 3).External32()))
	mine := []int32{int32(w.Rank()), int32(3 + w.Rank())}
	equal(t, must(mpi.FileWriteAll(f, mine, 0)), 2)
	equal(t, must(os.ReadFile(path)), must(binary.Append(nil, binary.BigEndian, []int32{0, 1, 2, 3, 4, 5})))
	got := []int32{-1, -1, -1}
	equal(t, must(mpi.FileRead(f, got, 0)), 2)
	equal(t, got, append(mine, -1))
	refused(t, errorOf(f.ReadAt(make([]byte, 3), 0)), mpi.ErrType, "whole elements")
	refused(t, f.SetView(0, mpi.FileOf[struct{ a int }]().External32()), mpi.ErrType, "numbers")
	ok(t, f.Close())
}

func sharedPointerLosesNothing(t *testing.T, w *mpi.Comm) {
	const writers, each = 3, 8
	f := must(w.OpenFile(sharedPath(t, w), scratchMode))
	var wg sync.WaitGroup
	for writer := range writers {
		wg.Go(func() {
			for i := range each {
				must(mpi.FileWrite(f, []int{(w.Rank()*writers+writer)*each + i}, mpi.SharedPointer))
			}
		})
	}
	wg.Wait()
	total := w.Size() * writers * each
	must(mpi.FileWriteAll(f, []int{total + w.Rank()}, mpi.SharedPointer))
	got := make([]int, total+w.Size()+1)
	got = got[:must(mpi.FileRead(f, got, 0))]
	slices.Sort(got[:total])
	equal(t, len(got), total+w.Size())
	for i, value := range got {
		equal(t, value, i)
	}
	ok(t, f.Close())
}

// Each access is 200 requests, so that without the locks they would mix.
func atomicWritesStayWhole(t *testing.T, w *mpi.Comm) {
	f := must(w.OpenFile(sharedPath(t, w), scratchMode))
	ok(t, f.SetView(0, mpi.FileStrided[int](1, 1024)), f.SetAtomic(true))
	got := make([]int, 200)
	for round := range 30 {
		must(mpi.FileWrite(f, slices.Repeat([]int{round*w.Size() + w.Rank()}, len(got)), 0))
		equal(t, must(mpi.FileRead(f, got, 0)), len(got))
		equal(t, slices.Min(got), slices.Max(got))
	}
	ok(t, f.Close())
}

// Rank 0 makes no call until it sees what the others could write only with its answers.
func rankZeroServesWhileAsleep(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	f := must(w.OpenFile(path, scratchMode))
	ok(t, f.SetAtomic(true))
	if w.Rank() != 0 {
		must(mpi.FileWrite(f, []byte{1}, mpi.SharedPointer))
	}
	for w.Rank() == 0 && bytes.Count(must(os.ReadFile(path)), []byte{1}) < w.Size()-1 {
		time.Sleep(time.Millisecond)
	}
	ok(t, f.Close())
}

func nonBlockingCollectivesKeepTheirOrder(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	f := must(w.OpenFile(path, scratchMode))
	var requests []mpi.Request
	for _, text := range []string{"abc", "def", "ghi"} {
		requests = append(requests, mpi.FileIwriteAll(f, []byte{text[w.Rank()]}, mpi.SharedPointer))
	}
	must(mpi.FileWriteAll(f, []byte{"jkl"[w.Rank()]}, mpi.SharedPointer))
	ok(t, mpi.WaitAll(requests...))
	equal(t, string(must(os.ReadFile(path))), "abcdefghijkl")
	ok(t, f.Close())
}

func farPiecesTakeFewRounds(t *testing.T, w *mpi.Comm) {
	f := must(w.OpenFile(sharedPath(t, w), scratchMode))
	ok(t, f.SetHints(map[string]string{"collective_buffering": " TRUE", "cb_buffer_size": "16"}))
	hints := must(f.Hints())
	equal(t, []string{hints["collective_buffering"], hints["cb_buffer_size"]}, []string{"true", "16"})
	ok(t, f.SetView(int64(8*w.Rank()), mpi.FileStrided[int](1, 1<<30)))
	mine, got := []int{w.Rank(), 7, 8}, make([]int, 3)
	must(mpi.FileWriteAll(f, mine, 0))
	equal(t, must(mpi.FileReadAll(f, got, 0)), 3)
	equal(t, got, mine)
	ok(t, f.Close())
}

func textIsSharedAtLineEnds(t *testing.T, w *mpi.Comm) {
	path, long := sharedPath(t, w), strings.Repeat("x", 30000)
	for _, c := range []struct {
		text   string
		shares [3]string // with a | after each line
	}{
		{"", [3]string{}},
		{"a", [3]string{"a|"}},
		{"a\nb\nc\n", [3]string{"a|", "b|", "c|"}},
		{"\n\n\n", [3]string{"|", "|", "|"}},
		{"\ufeffa\r\nbbbb\r\n\r\ncccc", [3]string{"a|", "bbbb|", "|cccc|"}},
		{long + "\nb\n", [3]string{long + "|", "", "b|"}},
		{"a\n" + long, [3]string{"a|" + long + "|"}},
	} {
		if w.Rank() == 0 {
			ok(t, os.WriteFile(path, []byte(c.text), 0o666))
		}
		equal(t, strings.Join(append(must(w.ReadLines(path)), ""), "|"), c.shares[w.Rank()])
	}
}

func badFileCallsFailEverywhere(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	err := errorOf(w.ReadLines(path))
	refused(t, err, mpi.ErrNoSuchFile, path+": no such file")
	refused(t, err, fs.ErrNotExist, path)
	refused(t, errorOf(w.OpenFile(filepath.Dir(path), mpi.ModeReadOnly)), mpi.ErrBadFile, "is a directory")
	refused(t, errorOf(w.OpenFile(path, mpi.ModeCreate)), mpi.ErrFileMode, "exactly one")
	refused(t, errorOf(w.OpenFile(path, []mpi.FileMode{mpi.ModeReadOnly, scratchMode}[w.Rank()%2])), mpi.ErrNotSame, "access mode")
	if w.Rank() == 0 {
		ok(t, unix.Mkfifo(path+".pipe", 0o666))
	}
	refused(t, errorOf(w.OpenFile(path+".pipe", mpi.ModeReadOnly)), mpi.ErrBadFile, "pipe")

	ok(t, w.WriteFile(path, []byte("x")))
	refused(t, errorOf(w.OpenFile(path, scratchMode|mpi.ModeExclusive)), mpi.ErrFileExists, path)
	refused(t, errorOf(w.OpenFile([]string{path, path, path + ".elsewhere"}[w.Rank()], mpi.ModeReadOnly)), mpi.ErrNoSuchFile, ".elsewhere")
	f := must(w.OpenFile(path, mpi.ModeReadOnly))
	refused(t, errorOf(f.Write([]byte("y"))), mpi.ErrReadOnly, path)
	refused(t, f.SetSize(0), mpi.ErrReadOnly, path)
	refused(t, errorOf(f.Seek(-1, io.SeekStart)), mpi.ErrArg, "before the start")
	refused(t, errorOf(mpi.FileReadAll(f, []byte{0}, int64(1-w.Rank()))), mpi.ErrArg, "offset is -1")
	refused(t, errorOf(mpi.FileIreadAll(f, []byte{0}, int64(1-w.Rank())).Wait()), mpi.ErrArg, "offset is -1")
	refused(t, errorOf(mpi.FileRead(f, []string{""}, 0)), mpi.ErrType, "pointer")
	refused(t, f.SetView(0, mpi.FileStrided[int](1+w.Rank(), 2)), mpi.ErrArg, "period of 2")
	refused(t, f.SetView(0, mpi.FileIndexed[byte](nil, []int{1, 0}, 2)), mpi.ErrIO, "out of order")
	ok(t, f.Close())
	equal(t, string(must(os.ReadFile(path))), "xxx")
}

// writeEveryWay makes a collective write of 300 kB, by an exchange, by a mapping, and by plain requests.
func writeEveryWay(t *testing.T, w *mpi.Comm, path string, judge func(error)) {
	for _, way := range []struct {
		buffering string
		block     int
	}{{"true", 1000}, {"false", 10}, {"false", 1000}} {
		f := must(w.OpenFile(path, scratchMode))
		ok(t, f.SetHints(map[string]string{"collective_buffering": way.buffering, "cb_buffer_size": "10000"}))
		ok(t, f.SetView(int64(way.block*w.Rank()), mpi.FileStrided[byte](way.block, way.block*w.Size())))
		judge(errorOf(mpi.FileWriteAll(f, make([]byte, 300_000/w.Size()), 0)))
		ok(t, f.Close())
	}
}

// The kernel cuts the write that crosses rank 1's limit, and refuses the next.
func shortWriteFailsEverywhere(t *testing.T, w *mpi.Comm) {
	path := sharedPath(t, w)
	if w.Rank() == 1 {
		var limit unix.Rlimit
		ok(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
		ok(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 100_500, Max: limit.Max}))
		defer func() { ok(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit)) }()
	}
	writeEveryWay(t, w, path, func(err error) {
		refused(t, err, mpi.ErrIO, path+": file too large")
		refused(t, err, syscall.EFBIG, path)
	})
}

// smallDisk is a file system that is mounted nowhere, and ends with this process.
func smallDisk() (dir string, err error) {
	context, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return "", err
	}
	defer unix.Close(context)
	if err := errors.Join(unix.FsconfigSetString(context, "size", "128k"), unix.FsconfigCreate(context)); err != nil {
		return "", err
	}
	root, err := unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, 0)
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), root), err
}

func TestAFullDiskFailsEveryRank(t *testing.T) {
	mpitest.Run(t, 3, func(t *testing.T, w *mpi.Comm) {
		dir, err := smallDisk()
		if err != nil {
			t.Skip("cannot make a small file system:", err)
		}
		path := fromRoot(t, w, dir+"/data")
		full := func(err error) {
			refused(t, err, mpi.ErrNoSpace, path+": no space left")
			refused(t, err, syscall.ENOSPC, path)
		}
		writeEveryWay(t, w, path, full)
		f := must(w.OpenFile(path, scratchMode))
		full(f.Preallocate(1 << 20))
		ok(t, f.Close())
		full(w.WriteFile(path, make([]byte, w.Rank()/2<<20)))
		ok(t, w.Barrier())
	})
}
