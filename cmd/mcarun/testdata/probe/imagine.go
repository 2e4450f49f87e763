package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/builtin"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/internal/runtime/secret"
	"github.com/gomca/gomca/internal/runtime/stack"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// imagine starts the components of rank 0 of a job whose other ranks are made
// up, and prints what that costs. It runs on a test cluster's first host.
func imagine(size int) error {
	engine, err := progress.New(progress.Options{})
	if err != nil {
		return err
	}
	var forging time.Duration
	began := time.Now()
	started, err := stack.Start(context.Background(), stack.Config{
		Selector: registry.NewSelector(params.Of(), builtin.Linked(), &core.Arena), Size: size, Engine: engine,
		Allgather: func(mine []byte) ([][]byte, error) {
			defer func(began time.Time) { forging += time.Since(began) }(time.Now())
			return forge(mine, size)
		},
	})
	if err != nil {
		return err
	}
	took := time.Since(began) - forging
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	fmt.Printf("selection takes %v, and keeps %d KiB\n", took.Round(100*time.Microsecond), memory.HeapAlloc>>10)
	return started.Close()
}

// forge returns a card for each rank, on hosts of 100 ranks.
func forge(mine []byte, size int) ([][]byte, error) {
	key, err := secret.NewKey()
	if err != nil {
		return nil, err
	}
	public := key.Public()
	all := [][]byte{mine}
	for rank := 1; rank < size; rank++ {
		card := new(wire.Card)
		if err := proto.Unmarshal(mine, card); err != nil {
			return nil, err
		}
		card.SealedSecret, card.PublicKey = nil, public
		card.Host = fmt.Appendf(nil, "host %7d", rank/100)
		elsewhere := strings.NewReplacer("10.77.0.1/", fmt.Sprintf("10.77.1.%d/", rank/100), "fd77::1/", fmt.Sprintf("fd77::1:%d/", rank/100))
		for _, offer := range card.Offers {
			offer.Addr = []byte(elsewhere.Replace(string(offer.Addr)))
		}
		encoded, err := proto.Marshal(card)
		if err != nil {
			return nil, err
		}
		all = append(all, encoded)
	}
	return all, nil
}
