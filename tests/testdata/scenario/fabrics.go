//go:build fabrics

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	_ "github.com/gomca/gomca/internal/testing/jobtest/fabrics" // links them
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mpi"
)

// hangups is set up before any library is loaded.
var hangups = make(chan os.Signal, 1)

func init() {
	signal.Notify(hangups, syscall.SIGHUP, syscall.SIGTERM)
	scenarios["signals"] = signals
	mca.Link(btl.Component{Name: "engaged", Needs: mca.Needs{ByName: true}, Open: func(btl.Env) (btl.Module, error) { return engaged{}, nil }})
}

// engaged is a btl that reaches everyone, and can dial nobody.
type engaged struct{ btl.NoDial }

func (engaged) Addr() string                                      { return "" }
func (engaged) Reaches(btl.Peer) error                            { return nil }
func (engaged) Start(context.Context, mca.Job) (*btl.Ring, error) { return nil, nil }
func (engaged) Close() error                                      { return nil }

func (engaged) Accept(ctx context.Context) (btl.Peer, btl.Lane, btl.Link, error) {
	<-ctx.Done()
	return btl.Peer{}, 0, btl.Link{}, ctx.Err()
}

// signals checks that Go still has the signals that fabric libraries like to take.
func signals(w *mpi.Comm) error {
	for _, s := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		if err := syscall.Kill(os.Getpid(), s); err != nil {
			return err
		}
		<-hangups
	}
	for range 2 {
		if _, panicked := dereference(nil).(runtime.Error); !panicked {
			return errors.New("a nil pointer did not panic")
		}
	}
	return exchange(w)
}

func dereference(p *int) (recovered any) {
	defer func() { recovered = recover() }()
	return fmt.Sprint(*p)
}
