package btl_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/gomca/gomca/components/btl/sm"
	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/btl/btltest"
	"github.com/gomca/gomca/mca/ring"
)

// paddedPort fills all of a wrapper's room in each frame, and checks it on arrival.
type paddedPort struct{ btl.Port }

func padding(length int) []byte { return bytes.Repeat([]byte{byte(length)}, btl.WrapperRoom) }

func pad(_ btl.Peer, inner btl.Port) btl.Port { return paddedPort{inner} }

func (p paddedPort) Send(frames []btl.Frame) (int, error) {
	padded := slices.Clone(frames)
	for i, f := range frames {
		padded[i].Body = slices.Concat(f.Body, padding(len(f.Body)))
	}
	return p.Port.Send(padded)
}

func (p paddedPort) Poll(deliver func(btl.Frame) bool) (int, error) {
	var damage error
	n, err := p.Port.Poll(func(f btl.Frame) bool {
		body, intact := bytes.CutSuffix(f.Body, padding(len(f.Body)-btl.WrapperRoom))
		if !intact {
			damage = errors.New("a frame has lost the wrapper's bytes")
		}
		return intact && deliver(btl.Frame{Header: f.Header, Body: body})
	})
	return n, errors.Join(damage, err)
}

func padded(inner btl.Component) btl.Component {
	return btl.Component{Name: "padded", Relays: true, Open: func(env btl.Env) (btl.Module, error) {
		m, err := inner.Open(env)
		if err != nil {
			return nil, err
		}
		return btl.Intercept(m, pad), nil
	}}
}

func TestAWrapperOfRingsConforms(t *testing.T) { btltest.Run(t, padded(sm.Component)) }

// The inner wrapper has streams, and the outer one has its ports.
func TestWrappersOfStreamsAndPortsConform(t *testing.T) {
	btltest.Run(t, padded(padded(tcp.Component)), "btl_tcp_if_include", "lo")
}

// paired is a module whose links are the two ends of one ring.
type paired struct {
	btl.Module
	ends [2]*btl.Ring
}

func (m paired) Dial(_ context.Context, p btl.Peer, _ btl.Lane) (btl.Link, error) {
	return btl.Link{Ring: m.ends[p.Rank]}, nil
}

func TestAWrapperSeesTheFramesOfADialledRing(t *testing.T) {
	for first := range 2 {
		a, b, err := ring.Pair(ring.DefaultGeometry)
		if err != nil {
			t.Fatal(err)
		}
		m := btl.Intercept(paired{ends: [2]*btl.Ring{a, b}}, pad)
		sender, senderErr := m.Dial(t.Context(), btl.Peer{Rank: first}, btl.LanePML)
		receiver, receiverErr := m.Dial(t.Context(), btl.Peer{Rank: 1 - first}, btl.LanePML)
		if err := errors.Join(senderErr, receiverErr); err != nil {
			t.Fatal(err)
		}
		want := bytes.Repeat([]byte{7}, btl.MaxBody)
		_, err = sender.Port.Send([]btl.Frame{{Body: want}})
		var got []byte
		for deadline := time.Now().Add(time.Minute); got == nil && err == nil && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			_, err = receiver.Port.Poll(func(f btl.Frame) bool {
				got = slices.Clone(f.Body)
				return true
			})
		}
		if err := errors.Join(err, sender.Close(), receiver.Close()); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %d bytes: %v", len(got), err)
		}
	}
}
