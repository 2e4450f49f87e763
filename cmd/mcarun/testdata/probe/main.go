// Probe is a rank for the launcher's tests. Its arguments are steps, each
// either ACTION for every rank or RANK:ACTION for one. Actions with a capital
// use MPI, and the others PMI or nothing.
package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/runtime/pmi"
)

var (
	client *pmi.Client
	rank   = cmp.Or(os.Getenv("PMI_RANK"), os.Getenv("PMIX_RANK"))
)

func main() {
	log.SetFlags(0)
	for _, step := range os.Args[1:] {
		step, operand, _ := strings.Cut(step, "=")
		if who, action, ok := strings.Cut(step, ":"); !ok {
			do(step, operand)
		} else if who == rank {
			do(action, operand)
		}
	}
}

func do(action, operand string) {
	number, _ := strconv.Atoi(operand)
	var err error
	switch action {
	case "init":
		client, err = pmi.Connect()
	case "finalize":
		err = client.Finalize()
	case "barrier":
		err = client.Barrier()
	case "gather":
		err = gather(number)
	case "where":
		where(client.Rank(), client.Size())
	case "hold": // until the file exists
		fmt.Println("ready")
		for _, err = os.Stat(operand); err != nil; _, err = os.Stat(operand) {
			time.Sleep(10 * time.Millisecond)
		}
	case "say":
		fmt.Println(operand)
	case "lost":
		client.Abort(7, "lost rank "+operand, true)
		<-client.Lost()
	case "abort":
		if client.Abort(7, operand, false) {
			<-client.Lost()
		}
		os.Exit(7)
	case "exit":
		os.Exit(number)
	case "panic":
		panic(operand)
	case "raise": // at this thread, or it could run on while another takes the signal
		runtime.LockOSThread()
		err = syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.Signal(number))
		runtime.UnlockOSThread()
	case "sleep":
		time.Sleep(time.Duration(number) * time.Millisecond)
	case "orphan":
		<-client.Lost()
		os.Exit(1)
	case "catch":
		caught := make(chan os.Signal, 1)
		signal.Notify(caught, syscall.Signal(number))
		fmt.Println("ready")
		fmt.Println("caught", <-caught)
	case "child": // with those steps, or else with PMI's
		cmd := exec.Command(os.Args[0], strings.Split(cmp.Or(operand, "init,where,finalize"), ",")...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		err = cmd.Run()
	case "flood":
		for i := range number {
			fmt.Printf("rank %s ", rank)
			fmt.Printf("line %d\n", i)
		}
		fmt.Printf("%s\nlast of %s", strings.Repeat(rank, 1<<20), rank)
	default:
		err = doMPI(action, operand, number)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func where(rank, size int) {
	host, _ := os.Hostname()
	fmt.Printf("%d/%d %s\n", rank, size, host)
}

// gather checks an Allgather in which rank r gives r*scale bytes.
func gather(scale int) error {
	data := func(rank int) []byte {
		b := make([]byte, rank*scale)
		for i := range b {
			b[i] = byte(i*31 + rank + scale)
		}
		return b
	}
	all, err := client.Allgather(data(client.Rank()))
	for r := 0; r < client.Size() && err == nil; r++ {
		if !bytes.Equal(all[r], data(r)) {
			err = fmt.Errorf("rank %d has wrong data from rank %d", client.Rank(), r)
		}
	}
	return err
}
