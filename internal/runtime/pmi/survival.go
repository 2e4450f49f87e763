package pmi

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The lines by which a job outlives a rank. They name a job as its ranks do among
// themselves, so that a job hears of the deaths in those that it has spawned.
const (
	// cmdSurvive asks to be told of deaths, and not to be ended by one. Its reply is cmdSurviving.
	cmdSurvive   = "gomca_survive"
	cmdSurviving = "gomca_surviving"
	// cmdStarted follows once the rank has met the job that spawned it, if any.
	cmdStarted = "gomca_started"
	// cmdSuspect reports a process that the rank cannot reach.
	cmdSuspect = "gomca_suspect"
	// cmdDied tells a rank of processes that are gone for good.
	cmdDied = "gomca_died"
	// cmdEnding tells a rank that attends that the job has been given time to save its work.
	cmdEnding = "gomca_ending"
)

// Survive asks the launcher to let the job outlive a rank. It tells died of each
// death from now on, in the same order on every rank. Only mcarun can.
func (c *Client) Survive(job string, died func(job string, rank int)) error {
	switch {
	case c.underMcarun():
	case c.size == 1:
		return nil
	default:
		return fmt.Errorf("this launcher ends a job at a rank's death, so start the job with mcarun: %w", errors.ErrUnsupported)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.died.Store(&died)
	_, err := c.call(cmdSurviving, fmt.Sprintf("cmd=%s job=%s", cmdSurvive, job))
	return err
}

// Started tells a launcher that has been asked to Survive that the rank's start is over.
func (c *Client) Started() {
	if c.died.Load() != nil {
		_, _ = io.WriteString(c.conn, "cmd="+cmdStarted+"\n") // listen reports a lost launcher
	}
}

// Suspect reports a process that this rank cannot reach, and returns whether there is
// a launcher to tell. That announces its death, or else ends this rank.
func (c *Client) Suspect(job string, rank int) bool {
	if c.died.Load() == nil {
		return false
	}
	if !c.leaving.Load() {
		_, _ = fmt.Fprintf(c.conn, "cmd=%s job=%s rank=%d\n", cmdSuspect, job, rank) // listen reports a lost launcher
	}
	return true
}

// Ending reports whether the launcher has sent SIGTERM, and will end the rank after a grace.
func (c *Client) Ending() bool { return c.ending.Load() }

// takeNews handles a line that answers no request, and reports whether it was one.
func (c *Client) takeNews(line string) bool {
	if line == "cmd="+cmdEnding {
		c.ending.Store(true)
		return true
	}
	died := c.died.Load()
	if died == nil || !strings.HasPrefix(line, "cmd="+cmdDied+" ") {
		return false
	}
	news, _ := parse(line) // it has a cmd
	for word := range strings.SplitSeq(news["ranks"], ",") {
		if rank, err := strconv.Atoi(word); err == nil {
			(*died)(news["job"], rank)
		}
	}
	return true
}

// allowForDeaths lets an Allgather go on without the data that a dead rank never gave.
func (c *Client) allowForDeaths(err error) error {
	if c.died.Load() != nil && !errors.Is(err, ErrLost) {
		return nil
	}
	return err
}

// survivors is what a server knows of a job that outlives its ranks.
type survivors struct {
	job   string
	conns map[int]io.Writer // by rank
	dead  map[int]bool      // of this server's ranks
}

func (s *Server) survive(rank int, job string, conn io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.survivors.conns == nil {
		s.survivors.conns, s.survivors.dead = map[int]io.Writer{}, map[int]bool{}
	}
	s.survivors.job = job
	s.survivors.conns[rank] = conn
}

// Died tells the ranks of deaths in a job, which need not be theirs. Barriers no longer wait for the dead.
func (s *Server) Died(job string, ranks []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var words []string
	for _, rank := range ranks {
		words = append(words, strconv.Itoa(rank))
		if job == s.survivors.job && s.survivors.conns[rank] != nil {
			s.survivors.dead[rank] = true
			delete(s.survivors.conns, rank)
			delete(s.waiting, rank)
		}
	}
	for rank, conn := range s.survivors.conns {
		if s.attending[rank] != nil {
			_, _ = fmt.Fprintf(conn, "cmd=%s job=%s ranks=%s\n", cmdDied, job, strings.Join(words, ",")) // a dead rank is reported by its exit
		}
	}
	s.reportArrival()
}

// Ending tells each rank that attends that the launcher will end it after a grace.
func (s *Server) Ending() { s.tellAttending(cmdEnding) }
