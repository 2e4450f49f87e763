package progress

import (
	"errors"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestSleepSeesWhatWasReadyBeforeIt(t *testing.T) {
	p, err := newPoller()
	reader, writer, pipeErr := os.Pipe()
	if err := errors.Join(err, pipeErr); err != nil {
		t.Fatal(err)
	}
	defer p.close()
	defer reader.Close()
	writer.Close()
	if err := unix.EpollCtl(p.set, unix.EPOLL_CTL_ADD, int(reader.Fd()), &unix.EpollEvent{Events: unix.EPOLLIN}); err != nil {
		t.Fatal(err)
	}
	for round := range 3 {
		p.setDeadline(time.Now().Add(laterSleep))
		if expired, err := p.sleep(); expired || err != nil {
			t.Fatalf("sleep %d: expired %v, error %v", round, expired, err)
		}
	}
}
