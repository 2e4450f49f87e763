package pmi

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// awaitReader waits until those of the files that are pipes are empty.
func awaitReader(files ...*os.File) {
	deadline := time.Now().Add(outputTimeout)
	for _, file := range files {
		for unread(file) > 0 && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond)
		}
	}
}

func unread(file *os.File) int {
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return 0
	}
	n, _ := unix.IoctlGetInt(int(file.Fd()), unix.TIOCINQ)
	return n
}
