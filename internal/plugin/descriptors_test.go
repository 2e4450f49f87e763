package plugin

import (
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/fdpass"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// pair returns one end, and the socket of the other.
func pair(t *testing.T) (*Descriptors, *os.File) {
	a, b, err := fdpass.Pair()
	check(t, err)
	d, err := NewDescriptors(a)
	check(t, err)
	t.Cleanup(func() { d.Close(); b.Close() })
	return d, b
}

func TestParcelsAreTakenInAnyOrder(t *testing.T) {
	sender, socket := pair(t)
	receiver, err := NewDescriptors(socket)
	check(t, err)
	defer receiver.Close()
	var parcels sync.WaitGroup
	for _, count := range []int{1, 2, 253, 300} {
		parcels.Go(func() {
			name, sendErr := sender.Send(slices.Repeat([]*os.File{os.Stderr}, count)...)
			files, err := receiver.Take(t.Context(), name)
			err = errors.Join(sendErr, err, fdpass.Close(files...))
			if err != nil || len(files) != count {
				t.Errorf("sent %d, and got %d: %v", count, len(files), err)
			}
		})
	}
	parcels.Wait()
}

// The bytes here are the protocol: changing them needs a new wire.Version.
func TestTheHeaderIsPinned(t *testing.T) {
	d, socket := pair(t)
	_, err := d.Send(os.Stderr, os.Stderr)
	header := make([]byte, 64)
	n, readErr := socket.Read(header)
	check(t, err, readErr)
	if string(header[:n]) != "\x01\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00" {
		t.Errorf("the header is %q", header[:n])
	}
}

func TestATakeEndsWithTheOtherSide(t *testing.T) {
	for message, want := range map[string]error{"": mca.ErrClosed, "nonsense": mca.ErrProtocol} {
		d, socket := pair(t)
		if message != "" {
			_, err := socket.WriteString(message)
			check(t, err)
		}
		socket.Close()
		if _, err := d.Take(t.Context(), &wire.Files{Token: 1}); !errors.Is(err, want) {
			t.Errorf("after %q, got %v, want %v", message, err, want)
		}
	}
}
