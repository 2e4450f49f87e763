package pmi

import (
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"sync"
)

// Events is how a [Server] tells the rest of the launcher what its ranks do.
// The methods are called from the goroutines that run Serve.
type Events interface {
	// Joined reports that a rank has initialized (true) or finalized (false).
	// The rank gets its reply only after the call returns.
	Joined(rank int, joined bool)
	// Waiting reports the first of this server's ranks to enter a barrier.
	Waiting(rank int)
	// Arrived reports that all of them have entered it, and what they put
	// since the last. They stay there until Release.
	Arrived(puts map[string]string)
	// Aborted reports a rank's request to end the job, and whether it is
	// because the rank has lost a peer.
	Aborted(rank, code int, message string, peerLost bool)
	// Attends reports that a rank can be asked, until it finalizes.
	Attends(rank int)
	// Told reports what a rank has to say, asked or not.
	Told(rank int, answer []byte)
	// Reported passes on a piece of a rank's report. It may block, and the rank then does.
	Reported(rank int, piece []byte, last bool)
	// Called reports a call, which is to be ended by Return with that id.
	Called(rank, id int, call Call)
	// Survives reports that a rank, of the job with that name, can outlive the others.
	// The rank gets its reply only after the call returns.
	Survives(rank int, job string)
	// Started reports that such a rank has met the job that spawned it, if any.
	Started(rank int)
	// Suspects reports that a rank cannot reach a process of some job.
	Suspects(rank int, job string, suspect int)
}

// Job is what a [Server] must know about the job.
type Job struct {
	ID       string // no spaces
	Hosts    []int  // by rank: the number of its host, counted from 0 in order of first use
	Local    int    // how many ranks this server has
	Universe int    // the number of slots
}

// Server answers the ranks of one host. It holds a copy of the whole key-value
// space, so only barriers involve other hosts.
type Server struct {
	job    Job
	events Events

	mu        sync.Mutex
	values    map[string]string // visible to gets
	puts      map[string]string // visible after the next barrier
	waiting   map[int]io.Writer // by rank
	attending map[int]io.Writer // the same
	arrived   bool              // Events has been told of this barrier
	survivors survivors
}

// NewServer returns a server for one host of job.
func NewServer(job Job, events Events) *Server {
	s := &Server{job: job, events: events, values: map[string]string{}, puts: map[string]string{}, waiting: map[int]io.Writer{}, attending: map[int]io.Writer{}}
	if mapping := processMapping(job.Hosts); len(mapping) < portableChunk {
		s.values["PMI_process_mapping"] = mapping
	}
	return s
}

// Serve answers one rank, which runs the job's app'th program, until its
// connection ends. It returns an error if the rank breaks the protocol.
// Several programs may use the connection, one after the other.
func (s *Server) Serve(conn io.ReadWriter, rank, app int) error {
	lines := newScanner(connectionEnd{conn})
	for lines.Scan() {
		request, err := parse(lines.Text())
		if err != nil {
			return err
		}
		reply, err := s.answer(request, conn, rank, app)
		if err != nil {
			return err
		}
		if reply != "" {
			_, _ = io.WriteString(conn, reply+"\n") // a dead rank is reported by its exit
		}
	}
	return lines.Err()
}

// connectionEnd reads every failure as the end: a rank that dies with a reply
// unread resets its connection, and that is no breach of the protocol.
type connectionEnd struct{ io.Reader }

func (r connectionEnd) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

func (s *Server) answer(request message, conn io.Writer, rank, app int) (string, error) {
	switch cmd := request["cmd"]; cmd {
	case "init":
		if request["pmi_version"] != "1" {
			return "", fmt.Errorf("it asked for PMI version %.20q, and only version 1 is served", request["pmi_version"])
		}
		s.attend(rank, nil) // a wrapper's earlier program may have died attending
		s.events.Joined(rank, true)
		return "cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1", nil
	case "get_maxes":
		return "cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=1024", nil
	case "get_my_kvsname":
		return "cmd=my_kvsname rc=0 kvsname=" + ownSpace + s.job.ID, nil
	case "get_appnum":
		return fmt.Sprintf("cmd=appnum rc=0 appnum=%d", app), nil
	case "get_universe_size":
		return fmt.Sprintf("cmd=universe_size rc=0 size=%d", s.job.Universe), nil
	case "put":
		s.mu.Lock()
		defer s.mu.Unlock()
		s.puts[request["key"]] = request["value"]
		return "cmd=put_result rc=0", nil
	case "get":
		s.mu.Lock()
		defer s.mu.Unlock()
		if value, ok := s.values[request["key"]]; ok {
			return "cmd=get_result rc=0 value=" + value, nil
		}
		return "cmd=get_result rc=1 msg=key_not_found", nil
	case "barrier_in":
		s.enterBarrier(conn, rank)
		return "", nil
	case "publish_name", "unpublish_name", "lookup_name":
		return "cmd=" + strings.TrimSuffix(cmd, "_name") + "_result rc=1 msg=no_name_service", nil
	case "abort":
		code, err := strconv.Atoi(request["exitcode"])
		if err != nil {
			code = 1
		}
		reason, _ := encoding.DecodeString(request["reason"]) // the abort counts, with or without it
		s.events.Aborted(rank, code, string(reason), request["peer_lost"] == "true")
		return "", nil
	case cmdAttend:
		s.attend(rank, conn)
		s.events.Attends(rank)
		return "", nil
	case cmdTell:
		answer, err := encoding.DecodeString(request["value"])
		s.events.Told(rank, answer)
		return "", err
	case cmdReport:
		piece, err := encoding.DecodeString(request["value"])
		s.events.Reported(rank, piece, request["last"] == "true")
		return "", err
	case cmdCall:
		return "", s.takeCall(request, rank)
	case cmdSurvive:
		s.survive(rank, request["job"], conn)
		s.events.Survives(rank, request["job"])
		return "cmd=" + cmdSurviving + " rc=0", nil
	case cmdStarted:
		s.events.Started(rank)
		return "", nil
	case cmdSuspect:
		suspect, err := strconv.Atoi(request["rank"])
		if err == nil {
			s.events.Suspects(rank, request["job"], suspect)
		}
		return "", err
	case "finalize":
		s.attend(rank, nil)
		s.events.Joined(rank, false)
		return "cmd=finalize_ack rc=0", nil
	default:
		return "", fmt.Errorf("the PMI-1 request %.40q is not served", cmd)
	}
}

func (s *Server) enterBarrier(conn io.Writer, rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting[rank] != nil || s.survivors.dead[rank] {
		return
	}
	s.waiting[rank] = conn
	if len(s.waiting) == 1 {
		s.events.Waiting(rank)
	}
	s.reportArrival()
}

func (s *Server) reportArrival() {
	if !s.arrived && len(s.waiting) > 0 && len(s.waiting)+len(s.survivors.dead) == s.job.Local {
		s.arrived = true
		s.events.Arrived(s.puts)
		s.puts = map[string]string{}
	}
}

// Release ends the barrier, given what the ranks of all hosts put before it.
func (s *Server) Release(puts map[string]string) {
	s.mu.Lock()
	maps.Copy(s.values, puts)
	waiting := s.waiting
	s.waiting, s.arrived = map[int]io.Writer{}, false
	s.mu.Unlock()
	for _, conn := range waiting {
		_, _ = io.WriteString(conn, "cmd=barrier_out rc=0\n") // a dead rank is reported by its exit
	}
}

// processMapping tells MPICH which ranks share a host. Each triple (first,
// hosts, each) gives each consecutive ranks to each of a run of hosts.
func processMapping(hosts []int) string {
	type block struct{ first, hosts, each int }
	var blocks []block
	for len(hosts) > 0 {
		each := 1
		for each < len(hosts) && hosts[each] == hosts[0] {
			each++
		}
		if i := len(blocks) - 1; i >= 0 && blocks[i].each == each && blocks[i].first+blocks[i].hosts == hosts[0] {
			blocks[i].hosts++
		} else {
			blocks = append(blocks, block{hosts[0], 1, each})
		}
		hosts = hosts[each:]
	}
	var text strings.Builder
	for _, b := range blocks {
		fmt.Fprintf(&text, ",(%d,%d,%d)", b.first, b.hosts, b.each)
	}
	return "(vector" + text.String() + ")"
}
