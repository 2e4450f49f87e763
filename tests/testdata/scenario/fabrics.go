//go:build fabrics

package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	_ "github.com/gomca/gomca/internal/jobtest/fabrics" // links them
	"github.com/gomca/gomca/mpi"
)

// hangups is set up before any library is loaded.
var hangups = make(chan os.Signal, 1)

func init() {
	signal.Notify(hangups, syscall.SIGHUP, syscall.SIGTERM)
	scenarios["signals"] = signals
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
