package tlslink

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
)

// On the socket each TLS record follows a check of its length:
//
//	0   the length, with every bit inverted (2 bytes)
//	2   the record's header: its type (1), version (2) and length (2)
//	7   its body
//
// TLS notices an altered length only once that many bytes have come. Without the
// check, a rank could wait for them for ever.
const (
	checkSize  = 2
	headerSize = 5
	prefixSize = checkSize + headerSize
)

var errLength = errors.New("a record has two different lengths")

// socketError is an error that TLS only passes on.
type socketError struct{ error }

// records is the connection beneath TLS. Once detached it leaves the socket alone,
// and works on in and out.
type records struct {
	*os.File
	detached bool
	record   []byte // what TLS has yet to read of the current one
	buffer   []byte // holds record and in
	in       []byte // received, after the current record
	out      []byte // not yet sent
}

func (*records) LocalAddr() net.Addr  { return nil }
func (*records) RemoteAddr() net.Addr { return nil }

func bodyLength(header []byte) uint16 { return binary.BigEndian.Uint16(header[3:]) }

// sizeOf returns the size of the record that data begins with, check included.
func sizeOf(data []byte) (int, error) {
	length := bodyLength(data[checkSize:])
	if length != ^binary.BigEndian.Uint16(data) {
		return 0, errLength
	}
	return prefixSize + int(length), nil
}

// ready reports that in begins with a whole record, or with a bad one.
func (r *records) ready() bool {
	if len(r.in) < prefixSize {
		return false
	}
	size, _ := sizeOf(r.in)
	return len(r.in) >= size
}

// Read gives TLS no more than one record, so it never holds bytes that ready cannot see.
func (r *records) Read(p []byte) (int, error) {
	if len(r.record) == 0 {
		if err := r.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.record)
	r.record = r.record[n:]
	return n, nil
}

func (r *records) next() error {
	if !r.detached {
		return r.await()
	}
	if !r.ready() {
		return syscall.EAGAIN // a temporary error, after which TLS can read again
	}
	size, err := sizeOf(r.in)
	if err != nil {
		return err
	}
	r.record, r.in = r.in[checkSize:size], r.in[size:]
	return nil
}

// await reads one record, and leaves all that follows in the socket.
func (r *records) await() error {
	if err := r.fill(0, prefixSize); err != nil {
		return err
	}
	size, err := sizeOf(r.buffer)
	if err != nil {
		return err
	}
	if err := r.fill(prefixSize, size); err != nil {
		return err
	}
	r.record = r.buffer[checkSize:]
	return nil
}

func (r *records) fill(from, to int) error {
	r.buffer = slices.Grow(r.buffer[:from], to-from)[:to]
	_, err := io.ReadFull(r.File, r.buffer[from:])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	if err != nil {
		return socketError{err}
	}
	return nil
}

// Write is given whole records.
func (r *records) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		length := bodyLength(rest)
		size := headerSize + int(length)
		r.out = append(binary.BigEndian.AppendUint16(r.out, ^length), rest[:size]...)
		rest = rest[size:]
	}
	if r.detached {
		return len(p), nil
	}
	_, err := r.File.Write(r.out)
	r.out = r.out[:0]
	if err != nil {
		return 0, socketError{err}
	}
	return len(p), nil
}
