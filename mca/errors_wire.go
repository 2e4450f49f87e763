package mca

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"
)

// sentinels keep their identity on the wire, where their texts name them.
var sentinels = []error{
	ErrUnavailable, ErrPeerLost, ErrProtocol, ErrClosed, ErrSetup, ErrTransfer, ErrTeardown, ErrPlugin,
	io.EOF, io.ErrUnexpectedEOF, context.Canceled, context.DeadlineExceeded, os.ErrDeadlineExceeded, errors.ErrUnsupported,
}

// wireError is one level of an error on its way to another process.
type wireError struct {
	Text    string        `json:"text"`
	Key     Key           `json:"key,omitempty"`
	Class   string        `json:"class,omitempty"`
	Generic string        `json:"generic,omitempty"`
	Lost    *int          `json:"lost,omitempty"`
	Errno   syscall.Errno `json:"errno,omitempty"`
	Causes  []wireError   `json:"causes,omitempty"`
}

// EncodeError returns err with all of its causes, as JSON. It gives nothing for nil.
func EncodeError(err error) []byte {
	if err == nil {
		return nil
	}
	encoded, _ := json.Marshal(toWire(err)) // cannot fail for strings and numbers
	return encoded
}

// DecodeError is the inverse of [EncodeError]. Other bytes are taken for the
// text of an error, so that a plugin in another language may send just that.
func DecodeError(encoded []byte) error {
	if len(encoded) == 0 {
		return nil
	}
	var w wireError
	if json.Unmarshal(encoded, &w) != nil || w.Text == "" {
		return errors.New(string(encoded))
	}
	return w.decode()
}

func toWire(err error) wireError {
	w, causes := wireError{Text: err.Error()}, causesOf(err)
	switch e := err.(type) { //nolint:errorlint // this level alone
	case *Error:
		w.Key, w.Generic = e.Key, e.Generic
		if e.Class != nil {
			w.Class = e.Class.Error()
		}
	case *PeerLost:
		w.Lost, causes = &e.Rank, []error{e.Cause}
	case syscall.Errno:
		w.Errno = e
	}
	for _, cause := range causes {
		if cause != nil {
			w.Causes = append(w.Causes, toWire(cause))
		}
	}
	return w
}

func (w wireError) decode() error {
	var causes []error
	for _, cause := range w.Causes {
		causes = append(causes, cause.decode())
	}
	switch {
	case w.Key != "":
		return &Error{Entry: Entry{w.Key, sentinel(w.Class), w.Generic}, Instance: w.Text, causes: causes}
	case w.Lost != nil:
		return &PeerLost{Rank: *w.Lost, Cause: errors.Join(causes...)}
	case w.Errno != 0:
		return w.Errno
	case len(causes) == 0:
		return sentinel(w.Text)
	}
	return &wrapped{w.Text, causes}
}

func sentinel(text string) error {
	for _, s := range sentinels {
		if s.Error() == text {
			return s
		}
	}
	return errors.New(text)
}

// wrapped stands for an error of a type that only another process has.
type wrapped struct {
	text   string
	causes []error
}

func (e *wrapped) Error() string   { return e.text }
func (e *wrapped) Unwrap() []error { return e.causes }
