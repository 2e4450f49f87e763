package neighbours

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/internal/runtime/secret"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
)

// The two bytes that ever cross a link between leaders.
const (
	accepted = 1 // the acceptor holds the link, so that closing its listeners will not end it
	goodbye  = 2
)

// joinHosts links each leader to the next. It borrows btl/tcp, and so keeps to
// the networks and ports that the user has allowed, and frees the ports again.
// A job on a fabric may have no such network, and then goes on with a warning.
func (w *Watch) joinHosts(settings params.Settings, leaders []int) error {
	shared, err := w.shareSecret(leaders)
	if err != nil {
		return err
	}
	me := w.launcher.Place().Rank
	var module btl.Module
	var addr string
	if slices.Contains(leaders, me) {
		module, err = tcp.Component.Open(btl.Env{Rank: me, Size: w.launcher.Place().Size, Params: settings.Scope("btl_tcp"), Log: hclog.NewNullLogger()})
		if err == nil {
			defer module.Close()
			addr = module.Addr()
		}
		w.warn(err)
	}
	addrs, err := w.launcher.Allgather([]byte(addr))
	if err != nil {
		return err
	}
	if addr == "" {
		return w.launcher.Barrier()
	}
	job := mca.Job{Secret: shared}
	for _, rank := range leaders {
		job.Peers = append(job.Peers, mca.Peer{Rank: rank, Addr: string(addrs[rank])})
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if _, err := module.Start(ctx, job); err != nil {
		return err
	}
	arrived := make(chan *os.File, 1)
	go func() { arrived <- w.accept(ctx, module) }()
	if next := job.Peers[slices.Index(leaders, after(leaders, me))]; next.Addr != "" { // or it has warned
		w.warn(w.dial(ctx, module, next))
	}
	err = w.launcher.Barrier()
	cancel()
	if link := <-arrived; link != nil {
		w.links = append(w.links, link)
	}
	return err
}

// shareSecret gives the leaders, of whom rank 0 is the first, a secret for their links.
func (w *Watch) shareSecret(leaders []int) (shared []byte, err error) {
	place := slices.Index(leaders, w.launcher.Place().Rank)
	var key secret.Key
	var mine []byte
	if place > 0 {
		key, err = secret.NewKey()
		if err != nil {
			return nil, err
		}
		mine = key.Public()
	}
	published, err := w.launcher.Allgather(mine)
	if err != nil {
		return nil, err
	}
	var sealed []byte
	if place == 0 {
		var keys [][]byte
		for _, rank := range leaders[1:] {
			keys = append(keys, published[rank])
		}
		shared = secret.New()
		sealed, err = secret.Seal(shared, keys)
		if err != nil {
			return nil, err
		}
	}
	published, err = w.launcher.Allgather(sealed)
	if err != nil || place <= 0 {
		return shared, err
	}
	return key.Open(published[0], place-1)
}

func (w *Watch) warn(err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "gomca: warning: rank %d cannot watch the next host, so a death there may go unseen; give srun --kill-on-bad-exit: %v\n",
			w.launcher.Place().Rank, err)
	}
}

// accept returns the link from the leader before, or nil if ctx ends first.
func (w *Watch) accept(ctx context.Context, module btl.Module) *os.File {
	peer, _, link, err := module.Accept(ctx)
	if err != nil {
		return nil
	}
	_, _ = link.Stream.Write([]byte{accepted}) // follow reports a failure
	go w.follow(peer.Rank, link.Stream)
	return link.Stream
}

func (w *Watch) dial(ctx context.Context, module btl.Module, next mca.Peer) error {
	if err := module.Reaches(next); err != nil {
		return err
	}
	link, err := module.Dial(ctx, next, btl.LanePML)
	if err != nil {
		return err
	}
	if _, err := link.Stream.Read(make([]byte, 1)); err != nil {
		w.lost(&mca.PeerLost{Rank: next.Rank, Cause: err})
	}
	w.links = append(w.links, link.Stream)
	go w.follow(next.Rank, link.Stream)
	return nil
}

// follow waits for the end of a link, whose keep-alive probes also find a silent host.
func (w *Watch) follow(rank int, link *os.File) {
	n, err := link.Read(make([]byte, 1))
	switch {
	case n > 0 || errors.Is(err, os.ErrClosed):
	case errors.Is(err, io.EOF):
		w.lost(&mca.PeerLost{Rank: rank, Cause: errors.New("its process has ended")})
	default:
		w.lost(&mca.PeerLost{Rank: rank, Cause: fmt.Errorf("its host does not answer rank %d: %w", w.launcher.Place().Rank, err)})
	}
}
