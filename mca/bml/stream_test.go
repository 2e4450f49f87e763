package bml

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/tlslink"
)

type streamFrame struct {
	kind uint8
	word uint64
	body string
}

// streamRank is a net that keeps the frames it gets.
type streamRank struct {
	*Net
	t       testing.TB
	got     []streamFrame
	count   int
	discard bool
}

func newStreamRank(t testing.TB, rank int) *streamRank {
	engine, err := progress.New(progress.Options{Spin: 100 * time.Microsecond})
	succeed(t, err)
	r := &streamRank{t: t, Net: New(Config{Engine: engine, Rank: rank, Size: 16})}
	r.Serve(r)
	t.Cleanup(func() { succeed(t, errors.Join(r.Close(), engine.Close())) })
	return r
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *streamRank) Receive(_ *Endpoint, kind uint8, word uint64, body []byte) error {
	r.count++
	if !r.discard {
		r.got = append(r.got, streamFrame{kind, word, string(body)})
	}
	return nil
}

func (r *streamRank) attach(rank int, socket *os.File) {
	succeed(r.t, r.Attach(rank, btl.Link{Stream: socket}, Route{Name: "test"}))
}

func (r *streamRank) locked(f func()) {
	r.engine.Lock()
	defer r.engine.Unlock()
	f()
}

func (r *streamRank) await(c progress.When) (err error) {
	defer time.AfterFunc(20*time.Second, func() { r.locked(func() { r.engine.Fail(errors.New("timed out")) }) }).Stop()
	r.locked(func() { err = r.engine.WaitUntil(c) })
	return err
}

func (r *streamRank) awaitFrames(n int) {
	r.t.Helper()
	succeed(r.t, r.await(func() bool { return r.count >= n }))
}

func (r *streamRank) failure() error { return r.await(func() bool { return false }) }

func unixSockets(t testing.TB) (a, b *os.File) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	succeed(t, err)
	return os.NewFile(uintptr(fds[0]), "a"), os.NewFile(uintptr(fds[1]), "b")
}

func tcpSockets(t testing.TB) (a, b *os.File) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	defer ln.Close()
	fileOf := func(conn net.Conn, err error) *os.File {
		succeed(t, err)
		defer conn.Close()
		file, err := conn.(*net.TCPConn).File()
		succeed(t, err)
		return file
	}
	return fileOf(net.Dial("tcp", ln.Addr().String())), fileOf(ln.Accept())
}

// overEachSocket runs a test over sockets in the clear, and over an encrypted one.
func overEachSocket(t *testing.T, test func(t *testing.T, a, b *streamRank)) {
	overClearSockets(t, test)
	t.Run("tls", func(t *testing.T) {
		a, b := newStreamRank(t, 0), newStreamRank(t, 1)
		x, y := tcpSockets(t)
		var ends errgroup.Group
		ends.Go(func() error { return a.attachEncrypted(tlslink.Dial, 1, x) })
		ends.Go(func() error { return b.attachEncrypted(tlslink.Accept, 0, y) })
		succeed(t, ends.Wait())
		test(t, a, b)
	})
}

func (r *streamRank) attachEncrypted(shakeHands func(context.Context, *os.File, mca.Job, int, uint8) (*tlslink.Conn, error), rank int, socket *os.File) error {
	conn, err := shakeHands(r.t.Context(), socket, mca.Job{Rank: r.config.Rank, Secret: noise(0, 32)}, rank, 0)
	if err != nil {
		return err
	}
	return r.Attach(rank, btl.Link{Stream: conn.Detach(), TLS: conn}, Route{Name: "test"})
}

func overClearSockets(t *testing.T, test func(t *testing.T, a, b *streamRank)) {
	for name, sockets := range map[string]func(testing.TB) (a, b *os.File){"unix": unixSockets, "tcp": tcpSockets} {
		t.Run(name, func(t *testing.T) {
			a, b := newStreamRank(t, 0), newStreamRank(t, 1)
			x, y := sockets(t)
			a.attach(1, x)
			b.attach(0, y)
			test(t, a, b)
		})
	}
}

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestStreamKeepsOrderBothWaysUnderBackPressure(t *testing.T) {
	random, data := rand.New(rand.NewPCG(1, 2)), noise(1, 2*btl.MaxBody)
	var frames []streamFrame
	for i := range 3000 {
		size := []int{0, random.IntN(64), random.IntN(4096), minInPlace - 1 + i%2, random.IntN(btl.MaxBody), btl.MaxBody}[random.IntN(6)]
		frames = append(frames, streamFrame{uint8(random.IntN(MaxKind + 1)), random.Uint64(), string(data[i:][:size])})
	}
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		a.engine.Lock() // so that neither reads, and the sockets fill
		b.engine.Lock()
		for _, f := range frames {
			for _, ep := range []*Endpoint{a.Endpoint(1), b.Endpoint(0)} {
				if body := []byte(f.body); ep.TrySend(f.kind, f.word, body) {
					clear(body)
				} else {
					ep.Send(f.kind, f.word, &mca.Buffer{Bytes: body}, new(progress.Completion))
				}
			}
		}
		if held := len(a.streams.open[0].out); a.Idle() || held > batchSize+streamHeader+btl.MaxBody {
			t.Errorf("a full stream holds %d bytes, and Idle is %v", held, a.Idle())
		}
		a.engine.Unlock()
		b.engine.Unlock()
		for _, r := range []*streamRank{a, b} {
			r.awaitFrames(len(frames))
			if !slices.Equal(r.got, frames) {
				t.Errorf("rank %d got other frames than were sent", r.config.Rank)
			}
		}
	})
}

// backwards is a layout that stores a message from its end.
type backwards int

func (n backwards) Size() int { return int(n) }

func (n backwards) Pack(dst, memory []byte, offset int) {
	for i := range dst {
		dst[i] = memory[int(n)-1-offset-i]
	}
}

func (n backwards) Unpack(memory, src []byte, offset int) {
	for i, b := range src {
		memory[int(n)-1-offset-i] = b
	}
}

func TestStreamTransfers(t *testing.T) {
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		type movement struct {
			from, to     mca.Buffer
			sent, landed progress.Completion
		}
		var moves []*movement
		for i, size := range []int{1, minInput - 1, minInput, 70_000, 1 << 20, 1<<20 + 1, 9_000_001} {
			for layouts := range 4 {
				m := &movement{from: mca.Buffer{Bytes: noise(byte(i), size)}, to: mca.Buffer{Bytes: make([]byte, size)}}
				if layouts&1 != 0 {
					m.from.Layout = backwards(size)
				}
				if layouts&2 != 0 {
					m.to.Layout = backwards(size)
				}
				var offer uint64
				a.locked(func() { offer = a.Endpoint(1).Offer(&m.from, &m.sent) })
				b.locked(func() { b.Endpoint(0).Fetch(offer, size, &m.to, &m.landed) })
				a.locked(func() { a.Endpoint(1).SendControl(1, uint64(len(moves)), nil) })
				moves = append(moves, m)
			}
		}
		for i, m := range moves {
			succeed(t, a.await(m.sent.Done))
			want, got := make([]byte, m.from.Size()), make([]byte, m.to.Size())
			m.from.Read(want, 0)
			clear(m.from.Bytes)
			succeed(t, b.await(m.landed.Done))
			m.to.Read(got, 0)
			if !bytes.Equal(got, want) {
				t.Errorf("transfer %d, of %d bytes, was changed", i, len(want))
			}
		}
		b.awaitFrames(len(moves))
	})
}

func TestStreamWritesLoneFramesAtOnceAndStrandsNone(t *testing.T) {
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		sent, everHeld := 0, false
		a.locked(func() {
			ep, s := a.Endpoint(1), a.streams.open[0]
			for ; sent < 3; sent++ {
				ep.SendControl(1, 0, nil)
				if s.pending() {
					t.Errorf("frame %d of a short burst was held", sent)
				}
			}
			for ; sent < 100_000 && !everHeld; sent++ {
				ep.SendControl(1, 0, nil)
				everHeld = s.pending() && !s.blocked
			}
		})
		if !everHeld {
			t.Error("no frame of a long burst was held")
		}
		b.awaitFrames(sent) // while the sender calls nothing
	})
}

func TestStreamCloseDeliversAllAndAlarmsNobody(t *testing.T) {
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		sent, body := 0, noise(1, 5000)
		a.engine.Lock()
		b.engine.Lock()
		for a.Endpoint(1).TrySend(1, 0, body) {
			sent++
		}
		b.Endpoint(0).TrySend(1, 0, body) // unread input turns a careless close into a reset
		a.engine.Fail(mca.ErrClosed)
		a.engine.Unlock()
		time.AfterFunc(20*time.Millisecond, b.engine.Unlock)
		succeed(t, a.Close())
		b.locked(func() { b.Endpoint(0).TrySend(1, 0, body) })
		succeed(t, b.await(func() bool { return len(b.streams.open) == 0 }))
		b.locked(func() {
			if b.count != sent || b.engine.Err() != nil || !b.Endpoint(0).TrySend(1, 0, body) || !b.Idle() {
				t.Errorf("got %d frames of %d, and error %v", b.count, sent, b.engine.Err())
			}
		})
	})
}

func TestStreamTellsOfDeath(t *testing.T) {
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		a.locked(func() { a.engine.Fail(errors.New("crash")) })
		succeed(t, a.Close())
		if err := b.failure(); !errors.Is(err, mca.ErrPeerLost) || !strings.Contains(err.Error(), "lost rank 0: btl/test: the link from rank 1") {
			t.Errorf("got %v", err)
		}
	})
}

func TestStreamNeverTakenUpIsNoAlarmBesideAnother(t *testing.T) {
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		succeed(t, b.await(b.Idle))
		mine, theirs := tcpSockets(t)
		b.attach(0, mine)
		theirs.Close()
		succeed(t, a.Close())
		succeed(t, b.await(func() bool { return len(b.streams.open) == 0 }))
		b.locked(func() { succeed(t, b.engine.Err()) })
	})
}

func TestManyStreams(t *testing.T) {
	hub, body := newStreamRank(t, 0), noise(1, btl.MaxBody)
	var spokes []*streamRank
	for rank := 1; rank <= 2*maxDirect; rank++ {
		spoke := newStreamRank(t, rank)
		x, y := unixSockets(t)
		hub.attach(rank, x)
		spoke.attach(0, y)
		spokes = append(spokes, spoke)
		for range 20 {
			hub.locked(func() { hub.Endpoint(rank).Send(1, 0, &mca.Buffer{Bytes: body}, new(progress.Completion)) })
			spoke.locked(func() { spoke.Endpoint(0).SendControl(1, 0, nil) })
		}
	}
	hub.awaitFrames(20 * len(spokes))
	for _, spoke := range spokes {
		spoke.awaitFrames(20)
	}
}

func TestHotStreamIsHeardAfterSleepAndAmongMany(t *testing.T) {
	overEachSocket(t, func(t *testing.T, a, b *streamRank) {
		send := func() { a.locked(func() { a.Endpoint(1).SendControl(1, 0, nil) }) }
		heat := func() {
			b.locked(func() {
				for s := b.streams.open[0]; s.streak < hotTurns; b.engine.Turn() {
					send()
				}
			})
		}
		wantHeard := func() {
			time.Sleep(20 * time.Millisecond) // b goes to sleep, for seconds unless it is woken
			began, before := time.Now(), 0
			b.locked(func() { before = b.count })
			time.AfterFunc(20*time.Millisecond, send)
			b.awaitFrames(before + 1)
			if time.Since(began) > time.Second {
				t.Errorf("a frame took %v", time.Since(began))
			}
		}
		heat()
		wantHeard()
		heat()
		for rank := 2; rank < 2+maxDirect; rank++ {
			mine, theirs := unixSockets(t)
			t.Cleanup(func() { theirs.Close() })
			b.attach(rank, mine)
		}
		wantHeard()
	})
}

// Only in the clear: crypto/tls allocates a few bytes for each record that it reads.
func TestStreamAllocatesNothing(t *testing.T) {
	overClearSockets(t, func(t *testing.T, a, b *streamRank) {
		a.engine.Lock()
		defer a.engine.Unlock()
		b.engine.Lock()
		defer b.engine.Unlock()
		b.discard = true
		from, to := mca.Buffer{Bytes: make([]byte, 3<<20)}, mca.Buffer{Bytes: make([]byte, 3<<20)}
		var sent, landed progress.Completion
		round := func() {
			sent, landed = progress.Completion{}, progress.Completion{}
			a.Endpoint(1).TrySend(1, 0, from.Bytes[:8])
			a.Endpoint(1).TrySend(1, 0, from.Bytes[:btl.MaxBody])
			b.Endpoint(0).Fetch(a.Endpoint(1).Offer(&from, &sent), to.Size(), &to, &landed)
			for (!sent.Done() || !landed.Done()) && a.engine.Err() == nil && b.engine.Err() == nil {
				a.engine.Turn()
				b.engine.Turn()
			}
		}
		for range 10 {
			round()
		}
		if n := testing.AllocsPerRun(20, round); n > 0 || !landed.Done() {
			t.Errorf("%v allocations a round; done: %v", n, landed.Done())
		}
	})
}

var streamHello = appendHeader(nil, kindHello, streamVersion, 0)

// feed gives a rank a whole stream, in writes of that size, and returns how it ended.
func feed(t testing.TB, r *streamRank, data []byte, piece int) error {
	mine, theirs := unixSockets(t)
	defer theirs.Close()
	r.attach(1, mine)
	_, err := io.ReadFull(theirs, make([]byte, streamHeader))
	succeed(t, err)
	for part := range slices.Chunk(data, piece) {
		_, _ = theirs.Write(part) // fails once the rank has hung up
		r.locked(func() { r.engine.Turn() })
	}
	theirs.Close()
	err = r.await(func() bool { return len(r.streams.open) == 0 })
	r.locked(func() { err = errors.Join(err, r.engine.Err()) })
	return err
}

func TestStreamFormat(t *testing.T) {
	r := newStreamRank(t, 0)
	succeed(t, feed(t, r, []byte("\xfe\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"+
		"\x07\x02\x00\x00\x01\x02\x00\x00\x00\x00\x00\x00hi"+"\xff\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"), 1))
	if want := []streamFrame{{7, 0x201, "hi"}}; !slices.Equal(r.got, want) {
		t.Errorf("got %v, want %v", r.got, want)
	}
}

func TestStreamRefusesNonsense(t *testing.T) {
	after := func(kind uint8, length int) []byte {
		return append(appendHeader(slices.Clone(streamHello), kind, 0, length), 0)
	}
	for want, data := range map[string][]byte{
		"does not begin with a hello": []byte("GET / HTTP/1.1\r\n"),
		"version 2":                   appendHeader(nil, kindHello, 2, 0),
		"claims 65537 bytes":          after(1, btl.MaxBody+1),
		"claims 16777215 bytes":       after(kindData, 1<<24-1),
		"does not fit transfer":       after(kindData, 5000),
	} {
		if err := feed(t, newStreamRank(t, 0), data, 100); !errors.Is(err, mca.ErrProtocol) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzStream checks that any bytes, however they are cut up, have the effect
// that they have in one piece, and stay inside a transfer's buffer.
func FuzzStream(f *testing.F) {
	goodbye := appendHeader(nil, kindGoodbye, 0, 0)
	f.Add(slices.Concat(appendHeader(nil, 3, 9, 2), []byte("hi"), goodbye), uint8(1))
	f.Add(slices.Concat(appendHeader(nil, kindData, 0, 3000), noise(1, 3000), appendHeader(nil, 1, 1, 0), goodbye), uint8(200))
	f.Add(slices.Concat(appendHeader(nil, 5, 0, 4000), noise(1, 4000), appendHeader(nil, kindPull, 0, 16), make([]byte, 16)), uint8(90))
	f.Add(slices.Concat(appendHeader(nil, kindData, 0, 3001), noise(1, 3001)), uint8(50))
	f.Fuzz(func(t *testing.T, data []byte, piece uint8) {
		data = slices.Concat(streamHello, data[:min(len(data), 16<<10)])
		run := func(piece int) ([]streamFrame, []byte, error) {
			r, memory := newStreamRank(t, 0), make([]byte, 4000)
			r.locked(func() {
				r.Endpoint(1).newTransfer(fetching, &mca.Buffer{Bytes: memory}, 3000, new(progress.Completion))
			})
			err := feed(t, r, data, piece)
			if err != nil && !errors.Is(err, mca.ErrPeerLost) || !bytes.Equal(memory[3000:], make([]byte, 1000)) {
				t.Fatalf("ended with %v, and left %v past the transfer", err, memory[3000:])
			}
			return r.got, memory, err
		}
		frames, memory, err := run(len(data))
		cutFrames, cutMemory, cutErr := run(int(piece) + 1)
		if !slices.Equal(frames, cutFrames) || (err == nil) != (cutErr == nil) || err == nil && !bytes.Equal(memory, cutMemory) {
			t.Errorf("whole: %v, %v; cut up: %v, %v", frames, err, cutFrames, cutErr)
		}
	})
}
