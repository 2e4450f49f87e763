// Dynamic spawns and connects jobs. Its first argument names what it does.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gomca/gomca/mpi"
)

var parts = map[string]func(w *mpi.Comm, args []string){}

func main() {
	mpi.Main(func(w *mpi.Comm) error {
		parts[os.Args[1]](w, os.Args[2:])
		return nil
	})
}

// part is the command that runs a part of this program.
func part(ranks int, args ...string) mpi.Command {
	return mpi.Command{Path: must(os.Executable()), Args: args, Ranks: ranks}
}

func check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func want[T comparable](what string, got, wanted T) {
	if got != wanted {
		panic(fmt.Sprintf("%s: got %v, want %v", what, got, wanted))
	}
}

// refused checks the outcome of a call that must fail.
func refused[T any](_ T, err error) func(class error, words string) {
	return func(class error, words string) {
		if !errors.Is(err, class) || !strings.Contains(err.Error(), words) {
			panic(fmt.Sprintf("got the error %v, want %v with %q", err, class, words))
		}
	}
}

func say(w *mpi.Comm, words ...any) {
	if w.Rank() == 0 {
		fmt.Println(words...)
	}
}

func sum(c *mpi.Comm, value int) int {
	total := []int{0}
	check(mpi.Allreduce(c, []int{value}, total, mpi.Sum))
	return total[0]
}

// exercise uses an intercommunicator, and all that can be made from it. One side is high.
func exercise(inter *mpi.Comm, high bool) {
	want("the sum over the other side", sum(inter, 1), inter.RemoteSize())
	root := 0
	if high && inter.Rank() == 0 {
		root = mpi.Root
	} else if high {
		root = mpi.ProcNull
	}
	word := []int{0}
	if root == mpi.Root {
		word[0] = 7
	}
	check(mpi.Bcast(inter, word, root))
	if !high {
		want("the broadcast", word[0], 7)
	}

	all := must(inter.Merge(high))
	n := all.Size()
	want("the merged size", n, inter.Size()+inter.RemoteSize())
	want("the sum of ranks", sum(all, all.Rank()), n*(n-1)/2)
	next, before := (all.Rank()+1)%n, (all.Rank()+n-1)%n
	long, got := make([]int, 1<<17), make([]int, 1<<17)
	long[len(long)-1] = all.Rank()
	must(mpi.Sendrecv(all, long, next, 1, got, before, 1))
	want("a long message", got[len(got)-1], before)

	last := must(all.Group().Incl(n-1, 0))
	if ends := must(all.Create(last)); ends != nil {
		want("the sum over the ends", sum(ends, all.Rank()), n-1)
		check(ends.Free())
	}
	host := must(all.SplitType(mpi.TypeShared, 0))
	names := make([][64]byte, n)
	var own [64]byte
	copy(own[:], must(os.Hostname()))
	check(mpi.Allgather(all, [][64]byte{own}, names))
	near := 0
	for _, name := range names {
		if name == own {
			near++
		}
	}
	want("the ranks of this host", host.Size(), near)

	win := must(mpi.AllocateWin[int](all, 1))
	check(win.Fence(), win.Put([]int{all.Rank()}, next, 0), win.Fence())
	want("a put", win.Local()[0], before)
	check(win.Free(), host.Free(), all.Free())
}
