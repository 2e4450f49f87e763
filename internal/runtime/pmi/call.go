package pmi

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/gomca/gomca/mca/bootstrap"
)

// A call is a request that only mcarun serves. It may take long, so it carries a
// number, and any number of calls may be open beside the one request of PMI-1.
const (
	cmdCall   = "gomca_call"
	cmdReturn = "gomca_return"

	// maxCall leaves room in a line for the words around a call's value.
	maxCall = maxLine - 256
	// maxFault bounds the words of a call's error.
	maxFault = 16 << 10
)

// SpawnedVar is set for the ranks of a job that another has spawned.
const SpawnedVar = "PMI_SPAWNED"

// AdoptFlag, alone, makes mcarun the launcher of the process that has started it. Its
// standard input is the connection.
const AdoptFlag = "--adopt"

// Op says what a [Call] asks for. Each is the method of that name in
// [bootstrap.Spawner] or [bootstrap.NameService].
type Op string

// The calls, with the fields of [Call] and then of [Result] that each uses.
const (
	OpSpawn     Op = "spawn"     // Spawn; Data
	OpGreeting  Op = "greeting"  // ; Data
	OpAnswer    Op = "answer"    // Data
	OpWithdraw  Op = "withdraw"  //
	OpPublish   Op = "publish"   // Service, Data; Refused
	OpUnpublish Op = "unpublish" // Service; Refused
	OpLookup    Op = "lookup"    // Service; Data or Refused
)

// Call is a rank's request to mcarun.
type Call struct {
	Op      Op
	Spawn   *bootstrap.Spawn
	Service string
	Data    []byte
}

// Result is mcarun's answer to a call.
type Result struct {
	Data    []byte
	Refused bool // the name is taken, or is not published
	Fault   string
}

// calls are those of a client that are open.
type calls struct {
	sync.Mutex
	last int
	open map[int]chan<- Result
}

// CanCall reports whether the launcher serves [Client.Call].
func (c *Client) CanCall() bool { return c.underMcarun() }

// Call waits for mcarun to carry out a request. Any goroutine may call it, after Attend.
func (c *Client) Call(call Call) (Result, error) {
	encoded := encodeValue(call)
	if len(encoded) > maxCall {
		return Result{}, fmt.Errorf("the commands, with their arguments and environment, take over %d KiB: pass the rest in a file", maxCall*3/4>>10)
	}
	returned := make(chan Result, 1)
	c.calls.Lock()
	if c.calls.open == nil {
		c.calls.open = map[int]chan<- Result{}
	}
	c.calls.last++
	id := c.calls.last
	c.calls.open[id] = returned
	c.calls.Unlock()
	if _, err := fmt.Fprintf(c.conn, "cmd=%s id=%d value=%s\n", cmdCall, id, encoded); err != nil {
		return Result{}, ErrLost
	}
	select {
	case result := <-returned:
		if result.Fault != "" {
			return result, errors.New(result.Fault)
		}
		return result, nil
	case <-c.lost:
		return Result{}, ErrLost
	}
}

// deliver passes a line that begins with cmdReturn to its call.
func (c *calls) deliver(line string) {
	reply, _ := parse(line) // it has a cmd
	id, _ := strconv.Atoi(reply["id"])
	var result Result
	if err := decodeValue(reply["value"], &result); err != nil {
		result.Fault = "the launcher's answer is damaged: " + err.Error()
	}
	c.Lock()
	defer c.Unlock()
	if returned := c.open[id]; returned != nil {
		returned <- result
		delete(c.open, id)
	}
}

// Return ends a call that [Events.Called] has reported.
func (s *Server) Return(rank, id int, result Result) {
	result.Fault = result.Fault[:min(len(result.Fault), maxFault)]
	s.mu.Lock()
	conn := s.attending[rank]
	s.mu.Unlock()
	if conn != nil {
		_, _ = fmt.Fprintf(conn, "cmd=%s id=%d value=%s\n", cmdReturn, id, encodeValue(result)) // a dead rank is reported by its exit
	}
}

// encodeValue uses gob, which unlike JSON keeps an argument that is not UTF-8.
func encodeValue[T Call | Result](value T) string {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(value) // both types are plain data
	return encoding.EncodeToString(encoded.Bytes())
}

func decodeValue[T Call | Result](text string, value *T) error {
	encoded, err := encoding.DecodeString(text)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}

func (s *Server) takeCall(request message, rank int) error {
	var call Call
	id, err := strconv.Atoi(request["id"])
	if err == nil {
		err = decodeValue(request["value"], &call)
	}
	if err != nil {
		return fmt.Errorf("its request is damaged, or of another release: %w", err)
	}
	s.events.Called(rank, id, call)
	return nil
}

// Adopted returns the client of a process that has started a launcher for itself, at
// the other end of conn.
func Adopted(conn io.ReadWriteCloser) (*Client, error) {
	c := newClient(conn, 0, 1)
	return c, c.greet()
}
