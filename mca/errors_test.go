package mca_test

import (
	"errors"
	"fmt"
	"io"
	"syscall"
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

func TestErrorCrossesTheWireWhole(t *testing.T) {
	library := errkey.OFITsend.Errorf("fi_tsend to rank 3: %w", syscall.ECONNRESET)
	original := fmt.Errorf("sending: %w", errors.Join(&mca.PeerLost{Rank: 3, Cause: library}, io.EOF))
	const stack = `sending: lost rank 3: fi_tsend to rank 3: connection reset by peer
EOF
error stack:
  peer_lost: another rank died, or the link to it broke
  ofi_tsend: libfabric failed to send`
	for _, err := range []error{original, mca.DecodeError(mca.EncodeError(original))} {
		for _, target := range []error{errkey.OFITsend, mca.Key("peer_lost"), mca.ErrTransfer, mca.ErrPeerLost, syscall.ECONNRESET, io.EOF} {
			if !errors.Is(err, target) {
				t.Errorf("%q is not %q", err, target)
			}
		}
		if errors.Is(err, errkey.OFITrecv) || errors.Is(err, mca.ErrSetup) {
			t.Errorf("%q has a key or a class that it was not given", err)
		}
		lost, ok := errors.AsType[*mca.PeerLost](err)
		if !ok || lost.Rank != 3 {
			t.Fatalf("%q does not name rank 3", err)
		}
		if e, ok := errors.AsType[*mca.Error](lost.Cause); !ok || e.Key != errkey.OFITsend || e.Instance != library.Error() {
			t.Errorf("the cause is %#v", lost.Cause)
		}
		if got := mca.Stack(err); got != stack {
			t.Errorf("the stack is\n%s", got)
		}
	}
	if got := fmt.Sprintf("%+v", library); got != mca.Stack(library) {
		t.Errorf("%%+v gives %q", got)
	}
}

func TestDecodeError(t *testing.T) {
	if err := mca.DecodeError(mca.EncodeError(nil)); err != nil {
		t.Errorf("nil became %v", err)
	}
	if err := mca.DecodeError([]byte("no such device")); err == nil || err.Error() != "no such device" {
		t.Errorf("plain text became %v", err)
	}
	err := mca.DecodeError([]byte(`{"text":"port 2 is down","key":"acme_port","class":"transfer failed","generic":"a port is down"}`))
	if !errors.Is(err, mca.Key("acme_port")) || !errors.Is(err, mca.ErrTransfer) {
		t.Errorf("a key that only the plugin defines became %+v", err)
	}
}
