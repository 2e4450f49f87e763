// Command mca_pml_traffic wraps pml/ob1, and writes the job's traffic matrix: a
// CSV file in which row r and column c hold the bytes that rank r sent to rank c.
// Its parameters have it count receives instead, or leave the collectives out.
//
//	go build
//	mcarun -n 4 --mca mca_base_component_path "$PWD" --mca pml traffic PROGRAM
//	cat traffic.csv
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/params"
)

var (
	output    = params.Path("output", "traffic.csv", "The file for the matrix. Every host must see the same one.", params.Level(1))
	direction = params.Enum("direction", "sent", []string{"sent", "received"},
		"Whether a rank's row holds what it sent to each rank, or what it received from each.", params.Level(1))
	purpose = params.Enum("purpose", "all", []string{"all", "p2p", "collective"},
		"The messages to count: all, the program's own, or those of its collectives.", params.Level(1))
)

var purposes = map[string]pml.Purpose{"p2p": pml.PointToPoint, "collective": pml.Collective}

func main() {
	pml.Serve(pml.Component{
		Name: "traffic", Priority: 0, UsesBTL: true, Open: open,
		Params: append([]params.Decl{output, direction, purpose}, ob1.Component.Params...),
	})
}

type module struct {
	pml.Module
	env      pml.Env
	received bool // count receives, and not sends
	filtered bool // count one purpose only
	purpose  pml.Purpose
	bytes    []int // by rank
}

func open(env pml.Env) (pml.Module, error) {
	inner, err := ob1.Component.Open(env)
	if err != nil {
		return nil, err
	}
	m := &module{env: env, received: direction.Get(env.Params) == "received", bytes: make([]int, env.Size)}
	m.purpose, m.filtered = purposes[purpose.Get(env.Params)]
	m.Module = pml.Observe(env, inner, m.count)
	return m, nil
}

// count sees each operation as it completes. Only then are the sender and the
// size of a receive known.
func (m *module) count(r *pml.Request) {
	switch {
	case r.Status.Cancelled || m.filtered && r.Envelope.Purpose() != m.purpose:
	case m.received && r.Op.Receives():
		m.bytes[r.Status.Peer] += min(r.Status.Size, r.Buffer.Size())
	case !m.received && r.Op.Sends():
		m.bytes[r.Envelope.Peer] += r.Buffer.Size()
	}
}

func (m *module) Close() error { return errors.Join(m.Module.Close(), m.writeRow()) }

// writeRow needs no word with the other ranks, since all rows are equally long.
func (m *module) writeRow() error {
	var row []byte
	for _, bytes := range m.bytes {
		row = fmt.Appendf(row, "%15d,", bytes)
	}
	row[len(row)-1] = '\n'
	file, err := os.OpenFile(output.Get(m.env.Params), os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(row, int64(m.env.Rank*len(row)))
	return errors.Join(err, file.Truncate(int64(m.env.Size*len(row))), file.Close())
}
