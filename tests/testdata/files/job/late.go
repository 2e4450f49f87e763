package main

import (
	"errors"
	"time"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/tests/testdata/files"
)

// late has the last rank come to Finalize after the others, which must not wait for it at the launcher.
func late(p *core.Process) {
	world, last := p.NewComm(0, p.World()), p.Size()-1
	if p.Rank() < last {
		check(errorOf(world.Isend(nil, last, 0).Wait()))
		return
	}
	for range last {
		check(errorOf(world.Recv(nil, 1, core.AnySource, 0)))
	}
	time.Sleep(100 * time.Millisecond)
	if files.Opened.Awaited() {
		check(errors.New("a rank waits in the launcher's barrier"))
	}
}
