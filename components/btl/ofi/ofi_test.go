//go:build ofi && cgo

package ofi_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/components/btl/ofi"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// remoteRanks starts ranks on loopback that take each other for other hosts.
func remoteRanks(t *testing.T, size int) (modules []btl.Module, peers []mca.Peer) {
	t.Setenv("FI_TCP_IFACE", "lo")
	values := params.Of("btl_ofi_provider_include", "tcp").Scope("btl_ofi")
	for rank := range size {
		var env btl.Env
		env.Rank, env.Size, env.Requested, env.Params, env.Log = rank, size, true, values, hclog.NewNullLogger()
		m, err := ofi.Component.Open(env)
		check(t, err)
		t.Cleanup(func() { check(t, m.Close()) })
		modules, peers = append(modules, m), append(peers, mca.Peer{Rank: rank, Addr: m.Addr()})
	}
	for _, m := range modules {
		_, err := m.Start(t.Context(), mca.Job{Peers: peers})
		check(t, err)
	}
	return modules, peers
}

// await polls the ports until met.
func await(t *testing.T, what string, met func() bool, ports ...btl.Port) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !met(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
		for _, p := range ports {
			_, _ = p.Poll(func(btl.Frame) bool { return false }) // met sees the outcome
		}
	}
}

// libfabric says "try again" for ever to the answer that such a rank did not wait for.
func TestARankThatHasLeftHoldsUpNoSendsToOthers(t *testing.T) {
	modules, peers := remoteRanks(t, 3)
	var ours, theirs [3]btl.Port
	for rank := 1; rank < 3; rank++ {
		link, err := modules[0].Dial(t.Context(), peers[rank], btl.LanePML)
		check(t, err)
		ours[rank] = link.Port
		accepted := make(chan error, 1)
		go func() {
			_, _, link, err := modules[rank].Accept(t.Context())
			theirs[rank] = link.Port
			accepted <- err
		}()
		await(t, "a link", func() bool { return len(accepted) > 0 }, ours[rank])
		check(t, <-accepted)
	}

	// Behind these frames, its end is read only after libfabric has dropped the connection.
	_, err := theirs[1].Send(make([]btl.Frame, 1000))
	check(t, err)
	check(t, modules[1].Close())
	await(t, "the end of the link", func() bool {
		_, err := ours[1].Poll(func(btl.Frame) bool { return true })
		return errors.Is(err, io.EOF)
	})

	_, err = ours[2].Send([]btl.Frame{{Body: []byte("hello")}})
	check(t, err)
	await(t, "a frame", func() bool {
		n, err := theirs[2].Poll(func(btl.Frame) bool { return true })
		check(t, err)
		return n > 0
	}, ours[2])
	check(t, errors.Join(ours[2].Close(), theirs[2].Close()))
}
