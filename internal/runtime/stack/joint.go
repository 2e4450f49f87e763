package stack

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/runtime/frameworks"
	"github.com/gomca/gomca/mca/bml"
	"github.com/gomca/gomca/mca/btl"
)

// joint is the btls of one Connect: a stack that has nothing else, and that gives
// its links to the rank's net, under the peers of its members.
type joint struct {
	*Stack
	net    *bml.Net
	peers  []int          // by member; -1 for one that other btls serve
	detach []func() error // each releases a ring; it needs the engine locked
}

// served lists the peers that the joint is the route to.
func (j *joint) served() []int {
	return slices.DeleteFunc(slices.Clone(j.peers), func(peer int) bool { return peer < 0 })
}

func (j *joint) choose() (err error) {
	defer j.Selector.Plugins().StopUnused()
	j.identity, err = newIdentity()
	if err != nil {
		return err
	}
	j.router.waiting, err = j.Selector.Candidates(frameworks.BTL)
	if err != nil {
		return err
	}
	return j.chooseTransports()
}

// startCheck separates two looks at whether the members are still there.
const startCheck = 100 * time.Millisecond

// start starts the btls on all members. A btl's Start may wait for a member that has
// died, so meanwhile the members keep voting, which then fails.
func (j *joint) start(ctx context.Context, g Group) error {
	const started, starting = 0, 1
	defer j.router.allowDials()
	ctx, cancel := context.WithCancel(ctx)
	var startErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		startErr = j.router.start(ctx, j.Secret)
	}()
	defer func() {
		cancel()
		<-done
	}()
	for {
		vote := byte(started)
		select {
		case <-done:
			if startErr != nil {
				return startErr
			}
		case <-time.After(startCheck):
			vote = starting
		}
		if vote, err := highest(g, vote); err != nil || vote == started {
			return err
		}
	}
}

func (j *joint) AttachGroup(h *btl.Ring, members []int, route bml.Route) error {
	if len(members) == 1 {
		return h.Close() // the rank has a ring to itself already
	}
	peers := make([]int, len(members))
	for slot, member := range members {
		peers[slot] = -1
		if member >= 0 {
			peers[slot] = j.peers[member]
		}
	}
	detach, err := j.net.AttachJoint(h, peers, route)
	if err != nil {
		return err
	}
	j.Engine.Lock()
	defer j.Engine.Unlock()
	j.detach = append(j.detach, detach)
	return nil
}

func (j *joint) Attach(member int, l btl.Link, route bml.Route) error {
	return j.net.Attach(j.peers[member], l, route)
}

// lost ignores a failed dial to a peer that has dialled this rank meanwhile. No
// barrier keeps another job from closing its btls before that dial is over.
func (j *joint) lost(member int, cause error) {
	if peer := j.peers[member]; !j.net.Endpoint(peer).Linked() {
		j.Engine.FailPeer(peer, cause)
	}
}

// close needs the engine unlocked, and no link of the joint's in use.
func (j *joint) close() (err error) {
	j.router.stop()
	j.Engine.Lock()
	for _, detach := range j.detach {
		err = errors.Join(err, detach())
	}
	j.Engine.Unlock()
	return errors.Join(err, j.Selector.Close(frameworks.BTL))
}
