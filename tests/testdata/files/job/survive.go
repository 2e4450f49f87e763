package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/tests/testdata/files"
)

const (
	tagReady = iota + 1
	tagNever
	tagLastWords
	tagOffer
	tagLater
)

// Rank 0 is the one that dies: a host's lowest, which has made the rings.
const victim = 0

func kill() {
	launcher, err := files.Open(os.Getenv(files.PlaceVariable))
	check(err, launcher.NoteDeath(), syscall.Kill(os.Getpid(), syscall.SIGKILL))
	select {}
}

func wantLost(what string, err error) {
	if !errors.Is(err, mca.ErrPeerLost) {
		check(fmt.Errorf("%s ended with: %w", what, err))
	}
}

// die is a death under the default policy.
func die(p *core.Process) {
	world := p.NewComm(0, p.World())
	check(ring(world, p.Rank(), p.Size()))
	if p.Rank() == victim {
		check(errorOf(world.Recv(nil, 1, 1, tagReady)))
		kill()
	}
	check(world.Send(nil, victim, tagReady))
	_, _ = world.Recv(nil, 1, victim, tagNever)
	select {} // until the runtime ends the process
}

// survive has the victim die while rank 1 has every kind of request with it. The
// ranks after 1 have never talked to it.
func survive(p *core.Process) {
	check(p.SurvivePeers())
	world := p.NewComm(0, p.World())
	survivors := p.NewComm(12, p.World()[1:])
	rank, size := p.Rank()-1, p.Size()-1
	if p.Rank() == victim {
		check(errorOf(world.Recv(nil, 1, 1, tagReady)))
		world.Isend(make([]byte, 1<<20), 1, tagOffer)
		check(world.Send([]byte("bye"), 1, tagLastWords))
		check(errorOf(world.Do(pml.SendSync, mca.Buffer{}, 1, 1, tagReady))) // so that both have arrived
		kill()
	}
	check(ring(survivors, rank, size)) // so that all have set their policy
	for range size {
		check(ring(survivors, rank, size))
	}
	named := survivors.Irecv(make([]byte, 1), 1, (rank+size-1)%size, tagLater)
	wildcard := world.Irecv(make([]byte, 1), 1, core.AnySource, tagLater)
	if p.Rank() == 1 {
		witness(world)
	}
	wantLost("a receive", errorOf(world.Recv(nil, 1, victim, tagNever)))
	wantLost("a later short send", world.Send([]byte{1}, victim, tagNever))
	wantLost("a later long send", world.Send(make([]byte, 1<<20), victim, tagNever))

	next := (rank + 1) % size
	check(survivors.Send([]byte{1}, next, tagLater), world.Send([]byte{1}, next+1, tagLater))
	check(core.WaitAll([]core.Request{named, wildcard}, nil), ring(survivors, rank, size))
	check(world.Irecv(nil, 1, core.AnySource, tagNever).Free()) // for Finalize, which must not wait for the victim
}

func witness(world *core.Comm) {
	pending := map[string]core.Request{
		"a pending receive":          world.Irecv(nil, 1, victim, tagNever),
		"a pending long send":        world.Isend(make([]byte, 1<<20), victim, tagNever),
		"a pending synchronous send": world.Begin(pml.SendSync, mca.Buffer{}, 1, victim, tagNever),
	}
	check(world.Send(nil, victim, tagReady), errorOf(world.Recv(nil, 1, victim, tagReady)))
	wantLost("a probe", errorOf(world.Probe(context.Background(), pml.Probe, victim, tagNever, new(core.Message))))
	for what, r := range pending {
		wantLost(what, errorOf(r.Wait()))
	}
	wantLost("the receive of an offer", errorOf(world.Recv(make([]byte, 1<<20), 1, victim, tagOffer)))
	words := make([]byte, 3)
	if _, err := world.Recv(words, 1, victim, tagLastWords); err != nil || string(words) != "bye" {
		check(fmt.Errorf("the victim's last words are %q: %w", words, err))
	}
}
