package btl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/mca"
)

const testSecret = "the job's own secret"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withTimeout(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func wayTo(addr string) Way {
	return func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", addr) }
}

// streamRank starts a rank of a job of three, which dials by the given ways.
func streamRank(t *testing.T, rank int, secret string, ways ...Way) Module {
	ln := must(net.Listen("tcp", "127.0.0.1:0"))
	m := Streams{Listeners: []net.Listener{ln}, Addr: ln.Addr().String(), Ways: func(Peer) []Way { return ways }}.Module(Env{Rank: rank})
	must(m.Start(t.Context(), mca.Job{Secret: []byte(secret), Peers: []Peer{{Rank: 0}, {Rank: 1}, {Rank: 2}}}))
	t.Cleanup(func() { m.Close() })
	return m
}

// server runs serve for each connection to a new port.
func server(t *testing.T, serve func(net.Conn)) Way {
	ln := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { ln.Close() })
	go func() {
		for conn, err := ln.Accept(); err == nil; conn, err = ln.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return wayTo(ln.Addr().String())
}

// wantLink has rank 0 dial rank 1, and checks that this is the next link which
// rank 1 accepts.
func wantLink(t *testing.T, from, to Module) {
	t.Helper()
	dialled := must(from.Dial(withTimeout(t), Peer{Rank: 1}, 1))
	defer dialled.Close()
	peer, lane, accepted, err := to.Accept(withTimeout(t))
	if err != nil || peer.Rank != 0 || lane != 1 {
		t.Fatalf("accepted rank %d on lane %d: %v", peer.Rank, lane, err)
	}
	defer accepted.Close()
	must(dialled.Stream.WriteString("hi"))
	got := make([]byte, 2)
	must(io.ReadFull(accepted.Stream, got))
	if string(got) != "hi" {
		t.Errorf("got %q", got)
	}
}

func TestDialPassesOverWrongWays(t *testing.T) {
	right := streamRank(t, 1, testSecret)
	silent := server(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	says := func(text string) Way {
		return server(t, func(conn net.Conn) {
			_, _ = io.WriteString(conn, text)
			_, _ = io.Copy(io.Discard, conn)
		})
	}
	ways := []Way{silent}
	for _, wrong := range []struct {
		way  Way
		want string
	}{
		{wayTo(streamRank(t, 1, "another job's").Addr()), "another job"},
		{wayTo(streamRank(t, 2, testSecret).Addr()), "another rank"},
		{says("SSH-2.0-OpenSSH\r\n"), "not gomca"},
		{says(magic + "\x09"), "version 9"},
	} {
		ways = append(ways, wrong.way)
		if _, err := streamRank(t, 0, testSecret, wrong.way).Dial(withTimeout(t), Peer{Rank: 1}, 1); err == nil || !strings.Contains(err.Error(), wrong.want) {
			t.Errorf("got %v, want %q", err, wrong.want)
		}
	}
	wantLink(t, streamRank(t, 0, testSecret, append(ways, wayTo(right.Addr()))...), right)
}

func TestHandshakeHidesTheSecretAndCannotBeReplayed(t *testing.T) {
	right := streamRank(t, 1, testSecret)
	conn := must(net.Dial("tcp", right.Addr()))
	defer conn.Close()
	var sent, received bytes.Buffer
	tapped := struct {
		io.Reader
		io.Writer
	}{io.TeeReader(conn, &received), io.MultiWriter(conn, &sent)}
	if err := confirm(tapped, must(challenge(tapped, []byte(testSecret), 2, 1, 0))); err != nil {
		t.Fatal(err)
	}
	_, _, link, err := right.Accept(withTimeout(t))
	if err := errors.Join(err, link.Close()); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(sent.String()+received.String(), testSecret) {
		t.Error("the secret was sent")
	}

	again := must(net.Dial("tcp", right.Addr()))
	defer again.Close()
	must(again.Write(sent.Bytes()))
	if answer, _ := io.ReadAll(again); len(answer) != answerSize {
		t.Errorf("a replay got %d bytes, want %d and no welcome", len(answer), answerSize)
	}
	wantLink(t, streamRank(t, 0, testSecret, wayTo(right.Addr())), right)
}

func TestSilentCallersAreDroppedForOthers(t *testing.T) {
	right := streamRank(t, 1, testSecret)
	var silent []net.Conn
	for range maxCallers + 10 {
		silent = append(silent, must(net.Dial("tcp", right.Addr())))
		defer silent[len(silent)-1].Close()
	}
	wantLink(t, streamRank(t, 0, testSecret, wayTo(right.Addr())), right)
	_ = silent[0].SetReadDeadline(time.Now().Add(handshakeTime / 2))
	if _, err := silent[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest caller read %v", err)
	}
}

func FuzzHandshake(f *testing.F) {
	f.Add(slices.Concat(preamble(), []byte{0, 0, 0, 0, 1, 0, 0, 0, 0}, make([]byte, nonceSize+32)))
	f.Add(append(preamble(), make([]byte, answerSize)...))
	m := &streamModule{env: Env{Rank: 1}, secret: []byte(testSecret), peers: map[int]Peer{0: {}}}
	f.Fuzz(func(t *testing.T, input []byte) {
		conn := func() io.ReadWriter {
			return struct {
				io.Reader
				io.Writer
			}{bytes.NewReader(input), io.Discard}
		}
		if _, _, err := m.examine(conn()); err == nil {
			t.Error("a dialler passed without the secret")
		}
		if _, err := challenge(conn(), m.secret, 0, 1, 0); err == nil {
			t.Error("an acceptor passed without the secret")
		}
	})
}
