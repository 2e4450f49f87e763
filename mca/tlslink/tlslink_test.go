package tlslink

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sockets(t *testing.T) (a, b *os.File) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	succeed(t, err)
	a, b = os.NewFile(uintptr(fds[0]), "a"), os.NewFile(uintptr(fds[1]), "b")
	t.Cleanup(func() { a.Close(); b.Close() })
	return a, b
}

func jobOf(rank int) mca.Job {
	return mca.Job{Rank: rank, Secret: []byte("the secret of this test's job")}
}

// connect has rank 0 dial rank 1 on lane 0, whatever the acceptor believes.
func connect(t *testing.T, acceptor mca.Job, peer int, lane uint8) (dialled, accepted *Conn, err error) {
	a, b := sockets(t)
	failed := make(chan error)
	go func() {
		var err error
		accepted, err = Accept(t.Context(), b, acceptor, peer, lane)
		failed <- err
	}()
	dialled, err = Dial(t.Context(), a, jobOf(0), 1, 0)
	err = errors.Join(err, <-failed)
	if err == nil {
		t.Cleanup(func() { dialled.Close(); accepted.Close() })
	}
	return dialled, accepted, err
}

func TestKeysFitOneLinkOfOneJob(t *testing.T) {
	dialled, _, err := connect(t, jobOf(1), 0, 0)
	succeed(t, err)
	if version := dialled.tls.ConnectionState().Version; version != tls.VersionTLS13 {
		t.Errorf("got %s", tls.VersionName(version))
	}
	for name, c := range map[string]struct {
		acceptor mca.Job
		peer     int
		lane     uint8
	}{
		"job":      {mca.Job{Rank: 1, Secret: []byte("the secret of another job")}, 0, 0},
		"acceptor": {jobOf(2), 0, 0},
		"dialler":  {jobOf(1), 2, 0},
		"lane":     {jobOf(1), 0, 1},
	} {
		if _, _, err := connect(t, c.acceptor, c.peer, c.lane); !errors.Is(err, errWrongKey) {
			t.Errorf("another %s: got %v", name, err)
		}
	}
}

func TestAcceptorChecksTheDiallersKey(t *testing.T) {
	a, b := sockets(t)
	careless := Client([]byte("the secret of another job"), label(0, 1, 0))
	careless.VerifyConnection = nil
	go tls.Client(&records{File: a}, careless).Handshake() //nolint:errcheck // the acceptor's verdict counts
	if _, err := Accept(t.Context(), b, jobOf(1), 0, 0); !errors.Is(err, errWrongKey) {
		t.Errorf("got %v", err)
	}
}

func TestHandshakeEndsWithItsPeerOrItsContext(t *testing.T) {
	a, b := sockets(t)
	b.Close()
	if _, err := Dial(t.Context(), a, jobOf(0), 1, 0); !HungUp(err) || errors.Is(err, errkey.Altered) {
		t.Errorf("got %v", err)
	}
	a, b = sockets(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		_, _ = b.Read(make([]byte, 1))
		cancel(mca.ErrClosed)
	}()
	if _, err := Dial(ctx, a, jobOf(0), 1, 0); !errors.Is(err, mca.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

// tap takes the socket of a detached Conn's place, so that a test can see and change the bytes.
func tap(t *testing.T, c *Conn) (fd int, other *os.File) {
	c.Detach()
	ours, other := sockets(t)
	return int(ours.Fd()), other
}

// wire returns what the messages become when c sends them.
func wire(t *testing.T, c *Conn, messages ...[]byte) []byte {
	fd, other := tap(t, c)
	for _, m := range messages {
		if n, err := c.Send(fd, m, nil); n != len(m) || c.Unsent() > 0 {
			t.Fatalf("sent %d of %d bytes: %v", n, len(m), err)
		}
	}
	succeed(t, unix.Shutdown(fd, unix.SHUT_WR))
	sent, err := io.ReadAll(other)
	succeed(t, err)
	return sent
}

// drain returns all that Recv has now, in pieces of that size.
func drain(c *Conn, fd, size int) (got []byte, err error) {
	for piece := make([]byte, size); ; {
		n, err := c.Recv(fd, piece)
		got = append(got, piece[:n]...)
		if n > 0 {
			continue
		}
		if !errors.Is(err, syscall.EAGAIN) {
			return got, err
		}
		if waiting, _ := unix.IoctlGetInt(fd, unix.SIOCINQ); waiting == 0 {
			return got, nil
		}
	}
}

// No byte follows the altered record, and its socket stays open: a longer length must not be waited for.
func TestEveryAlteredByteIsFoundAtOnce(t *testing.T) {
	first, second := []byte("arrives"), []byte("does not")
	const overhead = prefixSize + 1 + 16 // with the inner type, and the tag
	for at := range len(second) + overhead {
		for _, detached := range []bool{false, true} {
			sender, receiver, err := connect(t, jobOf(1), 0, 0)
			succeed(t, err)
			sent := wire(t, sender, first, second)
			sent[len(first)+overhead+at] ^= 0x10
			var got []byte
			if detached {
				fd, other := tap(t, receiver)
				_, _ = other.Write(sent)
				got, err = drain(receiver, fd, 100)
			} else {
				_, _ = sender.records.File.Write(sent)
				got, err = io.ReadAll(receiver)
			}
			if !errors.Is(err, errkey.Altered) || !bytes.Equal(got, first) {
				t.Errorf("byte %d, detached %v: got %q and %v", at, detached, got, err)
			}
		}
	}
}

func TestARepeatedRecordIsRefused(t *testing.T) {
	sender, receiver, err := connect(t, jobOf(1), 0, 0)
	succeed(t, err)
	fd, other := tap(t, receiver)
	_, _ = other.Write(bytes.Repeat(wire(t, sender, []byte("once")), 2))
	if got, err := drain(receiver, fd, 100); !errors.Is(err, errkey.Altered) || string(got) != "once" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestBytesArriveHoweverTheyAreCutUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := func() int { return 1 + random.IntN(1<<random.IntN(16)) }
	for range 30 {
		sender, receiver, err := connect(t, jobOf(1), 0, 0)
		succeed(t, err)
		messages := make([][]byte, 4)
		for i := range messages {
			messages[i] = make([]byte, size())
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(messages[i])
		}
		fd, other := tap(t, receiver)
		var got []byte
		for piece := range slices.Chunk(wire(t, sender, messages...), size()) {
			_, _ = other.Write(piece)
			more, err := drain(receiver, fd, size())
			succeed(t, err)
			got = append(got, more...)
		}
		if !bytes.Equal(got, slices.Concat(messages...)) {
			t.Fatal("other bytes arrived than were sent")
		}
	}
}
