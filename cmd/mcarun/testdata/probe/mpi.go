package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/proto"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mpi"
)

var world *mpi.Comm

// doMPI takes the steps of an MPI program.
func doMPI(action, operand string, number int) (err error) {
	switch action {
	case "Init":
		world, err = mpi.Init()
	case "Finalize":
		err = mpi.Finalize()
	case "Barrier":
		err = world.Barrier()
	case "Allreduce":
		err = allreduce()
	case "Alltoall":
		err = alltoall(number)
	case "Where":
		where(world.Rank(), world.Size())
	case "Recv": // a message that never comes
		_, err = mpi.Recv(world, []byte{}, mpi.AnySource, mpi.MaxTag)
	case "Flood": // for ever, with rank 0 sending to rank 1
		for buf := make([]byte, 1<<20); err == nil; {
			if world.Rank() == 0 {
				err = mpi.Send(world, buf, 1, 0)
			} else {
				_, err = mpi.Recv(world, buf, 0, 0)
			}
		}
	case "Crowded": // in place of Init and Finalize
		err = sayCrowded()
	case "release": // in place of Init, after init
		card, _ := proto.Marshal(&wire.Card{Format: 9999, Release: operand})
		_, err = client.Allgather(card)
	case "Secret":
		err = keepSecret(operand)
	case "imagine":
		err = imagine(number)
	case "sandbox":
		err = denyRemoteMemory()
	default:
		err = fmt.Errorf("no action %q", action)
	}
	return err
}

func sayCrowded() error {
	p, err := core.Init(nil)
	if err != nil {
		return err
	}
	p.Engine.Lock()
	fmt.Println(p.Engine.Options().Crowded)
	p.Engine.Unlock()
	return p.Finalize()
}

func allreduce() error {
	sum, n := []int{world.Rank()}, world.Size()
	err := mpi.Allreduce(world, sum, sum, mpi.Sum)
	if err == nil && sum[0] != n*(n-1)/2 {
		err = fmt.Errorf("the sum of %d ranks is %d", n, sum[0])
	}
	return err
}

// alltoall sends each rank size bytes of its own, in large messages
// and again in eager ones, and checks what arrives.
func alltoall(size int) error {
	data := func(from, to int) []byte {
		b := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(from), byte(to)}).Read(b)
		return b
	}
	var err error
	for _, piece := range []int{1 << 20, 60_000} {
		var requests []mpi.Request
		got := make([][]byte, world.Size())
		for peer := range got {
			out := data(world.Rank(), peer)
			got[peer] = make([]byte, size)
			for at := 0; at < size; at += piece {
				end := min(at+piece, size)
				requests = append(requests, mpi.Irecv(world, got[peer][at:end], peer, 0), mpi.Isend(world, out[at:end], peer, 0))
			}
		}
		err = errors.Join(err, mpi.WaitAll(requests...))
		for peer, in := range got {
			if err == nil && !bytes.Equal(in, data(peer, world.Rank())) {
				err = fmt.Errorf("rank %d has wrong data from rank %d", world.Rank(), peer)
			}
		}
	}
	return err
}

// denyRemoteMemory makes this process's reads and writes of another's memory
// fail, as Docker's seccomp profile does, and membarrier too.
func denyRemoteMemory() error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_MEMBARRIER, Jt: 3},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_PROCESS_VM_READV, Jt: 2},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_PROCESS_VM_WRITEV, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	if _, err := unix.ProcessVMReadv(unix.Getpid(), nil, nil, 0); !errors.Is(err, unix.EPERM) {
		return fmt.Errorf("the filter let a read through: %w", err)
	}
	return nil
}
