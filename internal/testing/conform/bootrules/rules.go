// Package bootrules is the contract of a bootstrap, as rules to check. Their ranks are
// started by the component's own launcher.
package bootrules

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/internal/testing/conform"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/registry"
)

// Suite needs a Launcher before it can be checked.
var Suite = conform.Suite{Framework: "bootstrap", Launched: true, Rules: []conform.Rule{
	{Name: "place", Check: place, Ranks: 3,
		Demand: "each process gets a rank of its own, and the size of the job"},
	{Name: "allgather", Check: allgather, Ranks: 3,
		Demand: "every call gives each rank's data of that call, of any length, by rank"},
	{Name: "barrier", Check: barrier, Ranks: 3,
		Demand: "no rank leaves a barrier before all have come to it"},
	{Name: "close", Check: closeAndExit, Outcome: succeeded,
		Demand: "Close waits for no other rank, and the launcher takes the exit that follows for a success"},
	{Name: "abort", Check: abort, Outcome: aborted,
		Demand: "an abort shows its message, and the launcher ends every rank and fails"},
}}

func open(r *conform.Rank) bootstrap.Module {
	r.Step("opening the component")
	opened, err := registry.OpenBest(r.Selector(), frameworks.Bootstrap, func(c bootstrap.Component, env bootstrap.Env) (bootstrap.Module, error) {
		return conform.Skipping(r, c.Open)(env)
	})
	r.Must(err)
	return opened.Module
}

func place(r *conform.Rank) {
	m := open(r)
	mine := m.Place()
	ranks := slices.Concat(r.Allgather([]byte{byte(mine.Rank)})...)
	slices.Sort(ranks)
	if mine.Size != r.Size || !bytes.Equal(ranks, []byte{0, 1, 2}) {
		r.Failf("%d processes got the ranks %v, and this one the size %d", r.Size, ranks, mine.Size)
	}
	r.Step("calling Application")
	number, _, err := m.Application()
	r.Must(err)
	if numbers := r.Allgather(fmt.Append(nil, number)); !bytes.Equal(numbers[0], numbers[r.ID]) {
		r.Failf("the ranks of one program got the numbers %s for it", numbers)
	}
}

func allgather(r *conform.Rank) {
	m := open(r)
	for call, size := range []int{10, 0, 1, 700, 100_000, 10} {
		// Rank 0's data is always empty.
		dataOf := func(rank int) []byte {
			data := make([]byte, rank*size)
			_, _ = rand.NewChaCha8([32]byte{byte(call), byte(rank)}).Read(data)
			return data
		}
		r.Step("in call %d of Allgather, with %d bytes", call, m.Place().Rank*size)
		all, err := m.Allgather(dataOf(m.Place().Rank))
		r.Must(err)
		if len(all) != r.Size {
			r.Failf("call %d gave the data of %d ranks, and not of %d", call, len(all), r.Size)
		}
		for rank, data := range all {
			if !bytes.Equal(data, dataOf(rank)) {
				r.Failf("call %d gave %d bytes for rank %d, which are not the %d that it published", call, len(data), rank, rank*size)
			}
		}
	}
}

// barrier has each rank in turn come late, and leave a file just before.
func barrier(r *conform.Rank) {
	m := open(r)
	for late := range r.Size {
		proof := filepath.Join(os.TempDir(), fmt.Sprint("came-", late)) // the checker's directory
		r.Barrier()
		if r.ID == late {
			time.Sleep(50 * time.Millisecond)
			r.Must(os.WriteFile(proof, nil, 0o600))
		}
		r.Step("in call %d of Barrier", late)
		r.Must(m.Barrier())
		if _, err := os.Stat(proof); err != nil {
			r.Failf("call %d returned before every rank had made it", late)
		}
	}
}

func closeAndExit(r *conform.Rank) {
	m := open(r)
	for turn := range r.Size {
		if r.ID == turn {
			r.Step("closing the module")
			r.Must(m.Close())
		}
		r.Barrier()
	}
	os.Exit(0)
}

func succeeded(failure error, _ string) error {
	if failure != nil {
		return fmt.Errorf("the launcher failed: %w", failure)
	}
	return nil
}

const lastWords = "the mesh is tangled"

func abort(r *conform.Rank) {
	m := open(r)
	r.Barrier()
	if r.ID == 1 {
		r.Step("calling Abort")
		if !m.Abort(bootstrap.Abort{Status: 7, Message: lastWords}) {
			r.Skip("it does not ask the launcher")
		}
	}
	r.Step("waiting for the launcher to end the job")
	<-m.Lost()
	os.Exit(1) // as a rank does then
}

func aborted(failure error, printed string) error {
	switch {
	case failure == nil:
		return errors.New("the launcher ended with status 0")
	case !strings.Contains(printed, lastWords):
		return fmt.Errorf("the message %q was not shown", lastWords)
	}
	return nil
}
