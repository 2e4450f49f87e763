// Package port lets two processes of any jobs find each other, by a name that one of
// them has made. It borrows btl/tcp, and so keeps to the networks and ports that the
// user has allowed. A name holds a secret, which both ends prove and neither sends.
package port

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/internal/runtime/procs"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/params"
)

// A name is the prefix, which has its version, and in base 64 the secret, the host's
// identity and btl/tcp's address.
const (
	prefix     = "gomca1."
	secretSize = 16
	// MaxName fits MPICH's MPI_MAX_PORT_NAME, the least of any ABI.
	MaxName = 255
)

// For btl/tcp the two ends are a job.
const server, client = 0, 1

var encoding = base64.RawURLEncoding

// Port is where a server waits for clients.
type Port struct {
	name   string
	module btl.Module
	job    mca.Job
}

func openTCP(settings params.Settings, rank int) (btl.Module, error) {
	return tcp.Component.Open(btl.Env{Rank: rank, Size: 2, Params: settings.Scope("btl_tcp"), Log: hclog.NewNullLogger()})
}

// Open returns a new port. It takes connections from this host only, unless it is public.
func Open(settings params.Settings, public bool) (*Port, error) {
	host, err := procs.ThisHost()
	if err != nil {
		return nil, err
	}
	module, err := openTCP(settings, server)
	if err != nil {
		return nil, err
	}
	secret := make([]byte, secretSize)
	rand.Read(secret)
	p := &Port{name: nameOf(secret, host, module.Addr()), module: module}
	p.job = mca.Job{Secret: secret, Peers: []mca.Peer{{Rank: server, SameHost: true}, {Rank: client, SameHost: !public}}}
	if _, err := module.Start(context.Background(), p.job); err != nil {
		return nil, errors.Join(err, module.Close())
	}
	return p, nil
}

// nameOf leaves out the worst addresses that do not fit. They come best first, and loopback's last.
func nameOf(secret, host []byte, addr string) string {
	addresses := strings.Split(addr, ",")
	for {
		name := prefix + encoding.EncodeToString(slices.Concat(secret, host, []byte(strings.Join(addresses, ","))))
		if len(name) <= MaxName || len(addresses) <= 2 {
			return name
		}
		addresses = slices.Delete(addresses, len(addresses)-2, len(addresses)-1)
	}
}

// Name is what a client needs. It has no character that a shell or a file would change.
func (p *Port) Name() string { return p.name }

// Close refuses the clients that wait, and all later ones.
func (p *Port) Close() error { return p.module.Close() }

// Accept waits for a client, and passes over those that have given up.
func (p *Port) Accept(ctx context.Context) (*Conn, error) {
	for ctx.Err() == nil {
		_, _, link, err := p.module.Accept(ctx)
		if errors.Is(err, mca.ErrClosed) {
			return nil, errors.New("it has been closed")
		}
		if err != nil {
			return nil, err
		}
		if conn, err := secure(ctx, link.Stream, p.job.Secret, server); err == nil {
			return conn, nil
		}
	}
	return nil, context.Cause(ctx)
}

// Dial returns once the port's owner has accepted, or else when ctx ends.
func Dial(ctx context.Context, settings params.Settings, name string) (*Conn, error) {
	secret, owner, err := parse(name)
	if err != nil {
		return nil, err
	}
	module, err := openTCP(settings, client)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	if _, err := module.Start(ctx, mca.Job{Secret: secret}); err != nil {
		return nil, err
	}
	if err := module.Reaches(owner); err != nil {
		return nil, err
	}
	link, err := module.Dial(ctx, owner, btl.LanePML)
	if err == nil {
		var conn *Conn
		conn, err = secure(ctx, link.Stream, secret, client)
		if err == nil {
			return conn, nil
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("it has been closed, its process has ended, or it is out of reach: %w", err)
}

// parse allows the spaces and the line's end that a name gains in a file.
func parse(name string) (secret []byte, owner mca.Peer, err error) {
	encoded, ours := strings.CutPrefix(strings.Trim(name, " \t\r\n\ufeff"), prefix)
	decoded, err := encoding.DecodeString(encoded)
	if !ours || err != nil || len(decoded) <= secretSize+procs.HostSize {
		return nil, owner, fmt.Errorf("%.20q is no name that opening a port has given", name)
	}
	host, err := procs.ThisHost()
	secret, rest := decoded[:secretSize], decoded[secretSize:]
	return secret, mca.Peer{Rank: server, SameHost: bytes.Equal(rest[:procs.HostSize], host), Addr: string(rest[procs.HostSize:])}, err
}
