package btl

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
)

// Relays passes links to another process. A port cannot move, so it stays here
// behind a ring. Relays is for frameworks; components have no need of it.
type Relays struct {
	engine *progress.Engine
	pumps  []*pump
	err    error // from closing the pumps that have ended
}

// NewRelays returns relays that engine drives. Call their methods unlocked.
func NewRelays(engine *progress.Engine) *Relays { return &Relays{engine: engine} }

// Pass sends a link that the named btl has made to a rank, and takes ownership of it.
func (r *Relays) Pass(files *plugin.Descriptors, name string, rank int, l Link) (passed *wire.Link, err error) {
	passed = &wire.Link{Relayed: l.Relayed}
	switch {
	case l.Ring != nil:
	case l.Stream != nil:
		passed.Stream, err = files.Send(l.Stream)
		return passed, errors.Join(err, l.Stream.Close())
	case l.Port != nil:
		l.Ring, err = r.pump(l.Port, name, rank)
		if err != nil {
			return nil, err
		}
		passed.Relayed = true
	default:
		return nil, errkey.BadFrame.Errorf("%w: btl/%s gave an empty link", mca.ErrProtocol, name)
	}
	passed.Ring, err = files.SendRing(l.Ring)
	return passed, err
}

// TakeLink is the other half of [Relays.Pass], and likewise for frameworks.
func TakeLink(ctx context.Context, files *plugin.Descriptors, passed *wire.Link) (l Link, err error) {
	switch {
	case passed.GetRing() != nil:
		l.Relayed = passed.Relayed
		l.Ring, err = files.TakeRing(ctx, passed.Ring)
	case passed.GetStream() != nil:
		l.Stream, err = files.TakeOne(ctx, passed.Stream)
	default:
		err = errkey.BadFrame.Errorf("%w: a link holds neither a ring nor a stream", mca.ErrProtocol)
	}
	return l, err
}

// linger is how long Close waits for full ports to take the last frames.
const linger = time.Second

// Close gives the ports what their rings still hold, and closes them.
func (r *Relays) Close() error {
	r.engine.Lock()
	defer r.engine.Unlock()
	for deadline := time.Now().Add(linger); slices.ContainsFunc(r.pumps, (*pump).holdsFrames); r.engine.Poll() {
		if r.engine.Err() != nil || time.Now().After(deadline) {
			break
		}
	}
	for len(r.pumps) > 0 {
		r.pumps[0].close()
	}
	return r.err
}
