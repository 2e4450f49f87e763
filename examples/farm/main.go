// Farm counts the ways to place n queens on a board so that none attacks another.
// Rank 0 hands out the placings of the first rows, which take very unequal times,
// to whichever rank asks next. It works too, in another goroutine.
//
//	mcarun -n 4 farm [-queens 14] [-timeout 1h]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/gomca/gomca/mpi"
)

const (
	reportTag = iota
	taskTag
)

// task is the column of the queen in each of the first rows. An empty one means "stop".
type task []int

// report ends a task, and asks for the next.
type report struct {
	Tasks, Solutions int // both 0 in a worker's first
}

var (
	queens  = flag.Int("queens", 14, "queens, and squares along a side")
	timeout = flag.Duration("timeout", time.Hour, "when to give up")
)

func main() { mpi.Main(run) }

func run(world *mpi.Comm) error {
	flag.Parse()
	if *queens < 1 || *queens > 27 {
		return errors.New("want from 1 to 27 -queens")
	}
	if world.Rank() != 0 {
		return work(world)
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), *timeout, fmt.Errorf("gave up after %v", *timeout))
	defer cancel()
	worked := make(chan error, 1)
	go func() { worked <- work(world) }()
	if err := manage(ctx, world, openings(nil, min(*queens, 3))); err != nil {
		return err
	}
	return <-worked
}

func manage(ctx context.Context, c *mpi.Comm, tasks []task) error {
	start, solutions, done := time.Now(), 0, make([]int, c.Size())
	for working, got := c.Size(), make([]report, 1); working > 0; {
		status, err := mpi.RecvContext(ctx, c, got, mpi.AnySource, reportTag)
		if err != nil {
			return err
		}
		solutions += got[0].Solutions
		done[status.Source] += got[0].Tasks
		var next task
		if len(tasks) > 0 {
			next, tasks = tasks[0], tasks[1:]
		} else {
			working--
		}
		if err := mpi.Send(c, next, status.Source, taskTag); err != nil {
			return err
		}
	}
	fmt.Printf("%d queens have %d solutions\n", *queens, solutions)
	fmt.Printf("the ranks did %v tasks in %v\n", done, time.Since(start).Round(time.Millisecond))
	return nil
}

func work(c *mpi.Comm) error {
	for last := make([]report, 1); ; {
		if err := mpi.Send(c, last, 0, reportTag); err != nil {
			return err
		}
		next, _, err := mpi.RecvSlice[int](c, 0, taskTag)
		if err != nil || len(next) == 0 {
			return err
		}
		last[0] = report{Tasks: 1, Solutions: boardOf(next).solutions()}
	}
}
