// Command mca_pml_traffic wraps pml/ob1, and writes the job's traffic matrix: a
// CSV file in which row r and column c hold the bytes that rank r sent to rank c.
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

var output = params.Path("output", "traffic.csv", "The file for the matrix. Every host must see the same one.", params.Level(1))

func main() {
	pml.Serve(pml.Component{
		Name: "traffic", Priority: 0, UsesBTL: true, Open: open,
		Params: append([]params.Decl{output}, ob1.Component.Params...),
	})
}

type module struct {
	pml.Module
	env  pml.Env
	sent []int // bytes, by rank
}

func open(env pml.Env) (pml.Module, error) {
	inner, err := ob1.Component.Open(env)
	if err != nil {
		return nil, err
	}
	return &module{Module: inner, env: env, sent: make([]int, env.Size)}, nil
}

func (m *module) TrySend(to pml.Envelope, data []byte) bool {
	sent := m.Module.TrySend(to, data)
	if sent {
		m.sent[to.Peer] += len(data)
	}
	return sent
}

func (m *module) Post(r *pml.Request) {
	if r.Op.Sends() {
		m.sent[r.Envelope.Peer] += r.Buffer.Size()
	}
	m.Module.Post(r)
}

func (m *module) Close() error { return errors.Join(m.Module.Close(), m.writeRow()) }

// writeRow needs no word with the other ranks, since all rows are equally long.
func (m *module) writeRow() error {
	var row []byte
	for _, bytes := range m.sent {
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
