package pmi

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// oneHost is a launcher whose ranks all share a Server.
type oneHost struct{ server *Server }

func (*oneHost) Joined(int, bool)                 {}
func (*oneHost) Waiting(int)                      {}
func (*oneHost) Started(int)                      {}
func (*oneHost) Survives(int, string)             {}
func (*oneHost) Suspects(int, string, int)        {}
func (*oneHost) Attends(int)                      {}
func (*oneHost) Told(int, []byte)                 {}
func (*oneHost) Reported(int, []byte, bool)       {}
func (*oneHost) Called(int, int, Call)            {}
func (*oneHost) Aborted(int, int, string, bool)   {}
func (h *oneHost) Arrived(puts map[string]string) { go h.server.Release(puts) }

func newOneHost(size int) *Server {
	h := &oneHost{}
	h.server = NewServer(Job{ID: "test", Hosts: make([]int, size), Local: size}, h)
	return h.server
}

// watched counts the requests on a connection, and notes the longest.
type watched struct {
	net.Conn
	requests, longest *atomic.Int64
}

func (w watched) Write(p []byte) (int, error) {
	w.requests.Add(1)
	if n := int64(len(p)); n > w.longest.Load() {
		w.longest.Store(n)
	}
	return w.Conn.Write(p)
}

// gatherAll has each rank give its part of data, with the chunks that other
// launchers need, and checks that all get all of it.
func gatherAll(t *testing.T, data [][]byte) (requests, longest int64) {
	var (
		server      = newOneHost(len(data))
		ranks       sync.WaitGroup
		count, most atomic.Int64
	)
	for rank := range data {
		ours, theirs := net.Pipe()
		go server.Serve(theirs, rank, 0) //nolint:errcheck // the client would fail too
		ranks.Go(func() {
			c := newClient(watched{ours, &count, &most}, rank, len(data))
			if err := c.greet(); err != nil {
				t.Error(err)
			}
			c.chunk = portableChunk
			all, err := c.Allgather(data[rank])
			for i := range all {
				if !bytes.Equal(all[i], data[i]) {
					t.Errorf("rank %d has wrong data from rank %d", rank, i)
				}
			}
			if err := errors.Join(err, c.Finalize(), c.Finalize()); err != nil || len(all) != len(data) {
				t.Errorf("rank %d has %d entries: %v", rank, len(all), err)
			}
		})
	}
	ranks.Wait()
	return count.Load(), most.Load()
}

func TestAllgather(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for size := 1; size <= 2*directLimit; size++ {
		data := make([][]byte, size)
		for i := range data {
			data[i] = make([]byte, random.IntN(4)*(portableChunk*3/4-1)+random.IntN(4)) // around the ends of chunks
			_, _ = source.Read(data[i])
		}
		if _, longest := gatherAll(t, data); longest > 1024 {
			t.Errorf("a request of %d bytes is too long for Slurm", longest)
		}
	}
}

func TestLargeJobMakesFewRequests(t *testing.T) {
	data := make([][]byte, 200)
	for i := range data {
		data[i] = []byte{byte(i)}
	}
	if requests, _ := gatherAll(t, data); requests > 10*200 {
		t.Errorf("%d requests", requests)
	}
}

func TestOtherHostsAreSparedTheGathering(t *testing.T) {
	small, large := &Client{size: directLimit}, &Client{size: directLimit + 1}
	needed := map[string]string{small.key(small.nameOf(1), 0): "a", large.key(tableName, 0): "b", "bc-1": "c"}
	puts := maps.Clone(needed)
	puts[large.key(large.nameOf(1), 0)] = "d"
	if got := ForOtherHosts(puts); !maps.Equal(got, needed) || len(puts) != 4 {
		t.Errorf("got %v from %v", got, puts)
	}
}

func TestLostWithNoRequestOutstanding(t *testing.T) {
	ours, theirs := net.Pipe()
	c := newClient(ours, 0, 2)
	theirs.Close()
	select {
	case <-c.Lost():
	case <-time.After(10 * time.Second):
		t.Fatal("the loss was not noticed")
	}
	if err := c.Barrier(); !errors.Is(err, ErrLost) {
		t.Errorf("Barrier gave %v", err)
	}
}

func TestProcessMapping(t *testing.T) {
	for want, hosts := range map[string][]int{
		"(vector,(0,1,3))":         {0, 0, 0},
		"(vector,(0,2,2),(2,1,1))": {0, 0, 1, 1, 2},
		"(vector,(0,2,1),(0,1,1))": {0, 1, 0},
	} {
		if got := processMapping(hosts); got != want {
			t.Errorf("%v: got %s, want %s", hosts, got, want)
		}
	}
}

func TestExitStatusKeepsFailure(t *testing.T) {
	for code, want := range map[int]int{0: 0, 3: 3, 256: 1, -1: 255} {
		if got := ExitStatus(code); got != want {
			t.Errorf("ExitStatus(%d) = %d, want %d", code, got, want)
		}
	}
}

type script struct {
	io.Reader
	io.Writer
}

func (script) Close() error { return nil }

// quiet never ends a barrier.
type quiet struct{ oneHost }

func (*quiet) Arrived(map[string]string) {}

func TestEndlessLineIsRefused(t *testing.T) {
	line := strings.NewReader("cmd=put key=k value=" + strings.Repeat("x", maxLine))
	if newOneHost(1).Serve(script{line, io.Discard}, 0, 0) == nil {
		t.Error("no error")
	}
}

func FuzzServer(f *testing.F) {
	f.Add("cmd=init pmi_version=1 pmi_subversion=1\ncmd=put key=a value=b\ncmd=barrier_in\ncmd=barrier_in\ncmd=get key=a\ncmd=finalize\n")
	f.Add("cmd=abort exitcode=x reason=%\ncmd=lookup_name service=s\ncmd=get key=PMI_process_mapping\nmcmd=spawn\n")
	f.Fuzz(func(t *testing.T, requests string) {
		var replies strings.Builder
		_ = NewServer(Job{Hosts: []int{0}, Local: 1}, &quiet{}).Serve(script{strings.NewReader(requests), &replies}, 0, 0)
		for line := range strings.Lines(replies.String()) {
			if _, err := parse(line); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzClient(f *testing.F) {
	const opening = "cmd=response_to_init rc=0\ncmd=my_kvsname kvsname=k\ncmd=maxes vallen_max=1024\ncmd=put_result\ncmd=barrier_out\n"
	f.Add(opening+"cmd=get_result value=YQ\ncmd=get_result rc=0 value=.\n", uint8(0))
	f.Add(opening+"cmd=barrier_out\ncmd=get_result value="+encoding.EncodeToString(packTable(make([][]byte, 9)))+".\n", uint8(7))
	f.Fuzz(func(t *testing.T, replies string, others uint8) {
		c := newClient(script{strings.NewReader(replies), io.Discard}, 1, 2+int(others))
		if c.greet() == nil {
			if all, err := c.Allgather([]byte("x")); err == nil && len(all) != c.Size() {
				t.Errorf("%d entries for %d ranks", len(all), c.Size())
			}
		}
		for range c.replies {
		}
	})
}
