package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/tests/testdata/files"
)

// grow joins this job to another, twice. The arguments are a directory in which they
// meet, the place of this job's first rank in the group, and the size of the group.
func grow(p *core.Process) {
	first, firstErr := strconv.Atoi(os.Args[3])
	size, sizeErr := strconv.Atoi(os.Args[4])
	check(firstErr, sizeErr)
	rank := first + p.Rank()
	meeting, err := files.Open(fmt.Sprintf("%d %d true %q", rank, size, filepath.Clean(os.Args[2])))
	check(err)
	group := stack.Group{Rank: rank, Size: size, Allgather: meeting.Allgather}

	peers, err := p.Connect(context.Background(), group)
	check(err)
	p.Hold(peers)
	check(ring(p.NewComm(12, peers), rank, size))
	again, err := p.Connect(context.Background(), group)
	check(err, ring(p.NewComm(16, again), rank, size), ring(p.NewComm(0, p.World()), p.Rank(), p.Size()))
	if !slices.Equal(peers, again) || p.Stack.Procs.Len() != size {
		check(fmt.Errorf("the peers were %v and then %v, in a table of %d", peers, again, p.Stack.Procs.Len()))
	}
	p.Engine.Lock()
	defer p.Engine.Unlock()
	fmt.Println(peers, p.Stack.MessageTransport(size-1))
}
