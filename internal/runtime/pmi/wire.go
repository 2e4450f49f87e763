// Package pmi speaks version 1 of the Process Management Interface, by which
// the ranks of a job find each other. The [Client] runs under mcarun, Slurm
// (srun --mpi=pmi2) and MPICH's Hydra; the [Server] is mcarun's side, and also
// serves programs built with MPICH.
//
// A message is one line of key=value words, the first of which is cmd=NAME.
package pmi

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
)

const (
	// maxLine bounds a message in either direction.
	maxLine = 128 << 10

	// ownSpace starts the name of mcarun's key-value spaces. It tells a client
	// that lines may be maxLine long and that an abort may carry a message.
	ownSpace = "gomca1_"
)

// encoding turns bytes into a value that no server splits or unescapes.
var encoding = base64.RawURLEncoding

// message is one line, by key.
type message map[string]string

// parse splits a line into its words. Words without "=" are dropped: Hydra
// puts unquoted prose after msg=.
func parse(line string) (message, error) {
	m := message{}
	for word := range strings.FieldsSeq(line) {
		if key, value, ok := strings.Cut(word, "="); ok {
			m[key] = value
		}
	}
	if m["cmd"] == "" {
		return nil, fmt.Errorf("%.80q is not a PMI-1 message", line)
	}
	return m, nil
}

// failed reports whether a reply carries an error. No rc means success.
func (m message) failed() bool { return m["rc"] != "" && m["rc"] != "0" }

func newScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	return lines
}
