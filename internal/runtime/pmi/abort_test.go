package pmi

import (
	"io"
	"os"
	"testing"
	"time"
)

func TestAnAbortWaitsForTheLauncherToReadItsMessage(t *testing.T) {
	launcher, stderr, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer launcher.Close()
	defer stderr.Close()
	if _, err := stderr.WriteString("bad mesh"); err != nil {
		t.Fatal(err)
	}
	began := time.Now()
	awaitReader(stderr)
	if time.Since(began) < outputTimeout {
		t.Error("it did not wait while the message was unread")
	}
	if _, err := io.ReadFull(launcher, make([]byte, len("bad mesh"))); err != nil || unread(stderr) != 0 {
		t.Errorf("%d bytes seem unread: %v", unread(stderr), err)
	}
}
