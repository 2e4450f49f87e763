package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mpi"
)

func init() {
	parts["spawn"] = spawn
	parts["refusals"] = refusals
	parts["hosts"] = onHosts
	parts["many"] = many
	parts["fatal"] = fatal
	parts["outlived"] = outlived
	parts["cannot"] = cannot

	parts["child"] = child
	parts["cousin"] = cousin
	parts["leave"] = func(w *mpi.Comm, _ []string) { check(w.Parent().Disconnect()) }
	parts["die"] = die
	parts["late"] = late
}

// spawn starts two programs as one job, whose transport to this one it prints.
func spawn(w *mpi.Comm, _ []string) {
	want("the parent of the first job", w.Parent(), nil)
	second := part(1, "child", "a b", "\xff")
	second.Env, second.Dir = []string{"COLOUR=red"}, "/usr"
	inter := must(w.Spawn(w.Size()-1, part(2, "child"), second))
	want("the remote size", inter.RemoteSize(), 3)
	exercise(inter, false)
	say(w, "over", transport(w.Size()))
	check(inter.Disconnect())
	strangers(w)
	concurrently(w)
}

func transport(peer int) string {
	p := must(core.Join(nil))
	defer p.Leave()
	p.Engine.Lock()
	defer p.Engine.Unlock()
	return p.Stack.MessageTransport(peer)
}

func child(w *mpi.Comm, args []string) {
	if len(args) > 0 {
		fmt.Printf("child %d/%d %q %s in %s\n", w.Rank(), w.Size(), args, os.Getenv("COLOUR"), must(os.Getwd()))
	}
	exercise(w.Parent(), true)
	check(w.Parent().Disconnect())
	want("the parent after a disconnect", w.Parent(), nil)
}

// strangers has the first and the last rank spawn a job each, and then joins the
// first of those to the others, of whom its ranks know only rank 0. Nobody disconnects.
func strangers(w *mpi.Comm) {
	var bridge *mpi.Comm
	if w.Rank() == 0 {
		bridge = must(w.Self().Spawn(0, part(2, "cousin")))
	}
	if w.Rank() == w.Size()-1 {
		check(must(w.Self().Spawn(0, part(1, "leave"))).Disconnect()) // so that the ranks' tables differ
	}
	exercise(must(w.IntercommCreate(0, bridge, 0, 5)), false)
}

func cousin(w *mpi.Comm, _ []string) { exercise(must(w.IntercommCreate(0, w.Parent(), 0, 5)), true) }

func concurrently(w *mpi.Comm) {
	var spawns sync.WaitGroup
	for range 3 {
		own := must(w.Dup())
		spawns.Go(func() { check(must(own.Spawn(0, part(1, "leave"))).Disconnect()) })
	}
	spawns.Wait()
}

// refusals goes on after each spawn that fails.
func refusals(w *mpi.Comm, _ []string) {
	refused(w.Spawn(0, mpi.Command{Path: "no-such-program"}))(mpi.ErrSpawn, `"no-such-program" was not found`)
	refused(w.Spawn(0, part(1, "leave"), mpi.Command{Path: "/dev/null"}))(mpi.ErrSpawn, "not executable")
	refused(w.Spawn(0, mpi.Command{Path: "true"}))(mpi.ErrSpawn, "without calling MPI_Init")
	refused(w.Spawn(0, mpi.Command{Path: "sh", Args: []string{"-c", "kill -9 $$"}}))(mpi.ErrSpawn, "SIGKILL")
	refused(w.Spawn(0, mpi.Command{Path: "true", Dir: "/no/such"}))(mpi.ErrSpawn, "cannot work in /no/such")
	refused(w.Spawn(0, mpi.Command{Path: "true", Hosts: "a;b"}))(mpi.ErrSpawn, "not a host name")
	refused(w.Spawn(0, mpi.Command{Path: "true", Args: []string{strings.Repeat("x", 1<<20)}}))(mpi.ErrSpawn, "pass the rest in a file")
	refused(w.Spawn(0))(mpi.ErrArg, "no command")
	refused(w.Spawn(w.Size(), part(1, "leave")))(mpi.ErrRoot, "")
	unlike := part(2, "leave")
	unlike.Env = []string{"OMPI_MCA_coll_sm_enable=0"}
	refused(w.Spawn(0, unlike))(mpi.ErrSpawn, "the same --mca coll")
	check(must(w.Spawn(0, part(1, "leave"))).Disconnect())
	say(w, "went on")
}

func cannot(w *mpi.Comm, args []string) {
	refused(w.Spawn(0, part(1, "leave")))(mpi.ErrSpawn, args[0])
	say(w, "refused")
}

// onHosts spawns a job of two for each list of hosts, and keeps them all.
func onHosts(w *mpi.Comm, lists []string) {
	if parent := w.Parent(); parent != nil {
		fmt.Println(lists[0], w.Rank(), must(os.Hostname()))
		exercise(parent, true)
		return
	}
	for i, list := range lists {
		command := part(2, "hosts", fmt.Sprint(i))
		command.Hosts = strings.TrimPrefix(list, "free")
		exercise(must(w.Spawn(0, command)), false)
	}
}

// many checks that the jobs which have ended leave nothing open here.
func many(w *mpi.Comm, _ []string) {
	open := func() int {
		runtime.GC()
		return len(must(os.ReadDir("/proc/self/fd"))) + strings.Count(string(must(os.ReadFile("/proc/self/maps"))), "/memfd:")
	}
	round := func() {
		inter := must(w.Spawn(0, part(1, "die", "later")))
		pid := []int{0}
		must(mpi.Recv(inter, pid, 0, 0))
		exercise(inter, false)
		check(inter.Disconnect())
		for syscall.Kill(pid[0], 0) == nil {
			time.Sleep(time.Millisecond)
		}
	}
	round()
	round()
	before := open()
	const rounds = 16 // more than what the last job may still hold
	for range rounds {
		round()
	}
	if after := open(); after >= before+rounds {
		panic(fmt.Sprintf("%d descriptors and mappings have become %d", before, after))
	}
	say(w, "no leak")
}

func die(w *mpi.Comm, args []string) {
	parent := w.Parent()
	switch args[0] {
	case "later":
		for rank := range parent.RemoteSize() {
			check(mpi.Send(parent, []int{os.Getpid()}, rank, 0))
		}
		exercise(parent, true)
		check(parent.Disconnect())
	case "abort":
		w.Abort(7, "bad mesh")
	case "kill":
		check(syscall.Kill(os.Getpid(), syscall.SIGKILL))
	default:
		fmt.Println("ready")
		must(mpi.Recv(parent, []int{0}, 0, 0))
	}
}

// fatal waits for a job that fails in the given way, or else waits too.
func fatal(w *mpi.Comm, args []string) {
	must(mpi.Recv(must(w.Spawn(0, part(1, "die", args[0]))), []int{0}, 0, 0))
}

// outlived finalizes without waiting for the job that it has disconnected from.
func outlived(w *mpi.Comm, _ []string) {
	check(must(w.Spawn(0, part(1, "late", fmt.Sprint(os.Getpid())))).Disconnect())
}

func late(w *mpi.Comm, args []string) {
	check(w.Parent().Disconnect())
	for _, err := os.Stat(filepath.Join("/proc", args[0])); err == nil; _, err = os.Stat(filepath.Join("/proc", args[0])) {
		time.Sleep(time.Millisecond)
	}
	fmt.Println("alone")
}
