package textfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// ErrSpecial is the cause of refusing a FIFO, a socket or a device.
var ErrSpecial = errors.New("it is a FIFO, socket or device; remove it, or put an ordinary file there")

// CheckOrdinary refuses a path at which a read could wait or run on for ever. It
// is for the files that a program looks for by itself: one that the user names
// may well be a pipe. It passes /dev/null, and leaves other faults to the reader.
func CheckOrdinary(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() || info.IsDir() {
		return nil //nolint:nilerr // the reader reports it
	}
	if null, err := os.Stat(os.DevNull); err == nil && os.SameFile(info, null) {
		return nil
	}
	return &fs.PathError{Op: "read", Path: path, Err: ErrSpecial}
}

// OpenOrdinary opens for reading a file that passes [CheckOrdinary].
func OpenOrdinary(path string) (*os.File, error) {
	if err := CheckOrdinary(path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
