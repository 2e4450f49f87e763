package plugin

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/progress"
)

// component is the service that every plugin has.
type component struct {
	wire.UnimplementedComponentServer
	description *wire.Description
	framework   Framework

	mu      sync.Mutex
	session *Session
	open    bool
}

func newComponent(d *wire.Description, f Framework, files *Descriptors) *component {
	return &component{description: d, framework: f, session: &Session{Files: files, events: make(chan *wire.Event)}}
}

func (c *component) register(server grpc.ServiceRegistrar) {
	wire.RegisterComponentServer(server, c)
	wire.RegisterStatsServer(server, statsServer{component: c})
	c.framework.Register(server)
}

// ErrNotOpen answers a call that comes before Open or after Close.
var ErrNotOpen = errkey.BadFrame.Errorf("%w: the component is not open", mca.ErrProtocol)

func (c *component) Describe(context.Context, *wire.Empty) (*wire.Description, error) {
	return c.description, nil
}

func (c *component) Open(ctx context.Context, request *wire.OpenRequest) (_ *wire.Opened, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, d := c.session, c.description
	if s.Engine != nil {
		return nil, errkey.BadFrame.Errorf("%w: a plugin is opened once", mca.ErrProtocol)
	}
	s.Engine, err = progress.New(progress.Options{Crowded: true})
	if err != nil {
		return nil, err
	}
	log := hclog.New(&hclog.LoggerOptions{Name: d.Framework + "/" + d.Name, Level: hclog.LevelFromString(request.LogLevel), Output: os.Stderr})
	s.Env = mca.Env{
		Rank: int(request.Rank), Size: int(request.Size), Requested: request.Requested,
		Params: d.Values(wire.DecodeSettings(request.Settings)), Log: log.With("rank", request.Rank), Stats: mca.NewStats(),
	}
	m, err := c.framework.Open(ctx, s, request)
	if err != nil {
		return nil, err
	}
	c.open = true
	go s.drive()
	if d.Relays {
		go s.watchForHang(time.Duration(request.PatienceNs))
	}
	return &wire.Opened{Addr: []byte(mca.AddrOf(m)), Detail: strings.ToValidUTF8(mca.DetailOf(m), "?")}, nil
}

func (c *component) isOpen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open
}

func (c *component) Watch(_ *wire.Empty, stream grpc.ServerStreamingServer[wire.Event]) error {
	for {
		select {
		case event := <-c.session.events:
			if err := stream.Send(event); err != nil {
				return err
			}
		case <-stream.Context().Done():
			return nil
		}
	}
}

func (c *component) Start(ctx context.Context, job *wire.Job) (*wire.Started, error) {
	if !c.isOpen() {
		return nil, ErrNotOpen
	}
	return c.framework.Start(ctx, mca.Job{Peers: wire.DecodePeers(job.Peers...), Secret: job.Secret, Rank: int(job.Rank), Encrypt: mca.Encryption(job.Encrypt)})
}

func (c *component) Pace(_ context.Context, w *wire.Waiting) (*wire.Empty, error) {
	if !c.isOpen() {
		return nil, ErrNotOpen
	}
	engine := c.session.Engine
	engine.Lock()
	defer engine.Unlock()
	engine.SetOptions(progress.Options{Spin: time.Duration(w.SpinNs), Crowded: w.Crowded})
	return &wire.Empty{}, nil
}

func (c *component) Close(context.Context, *wire.Empty) (*wire.Empty, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.open {
		return nil, ErrNotOpen
	}
	c.open = false
	return &wire.Empty{}, errors.Join(c.framework.Close(), c.session.Engine.Close())
}
