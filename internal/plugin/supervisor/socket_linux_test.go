package supervisor

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"testing"
)

func TestSocketWritesAllAndRaisesNoSignal(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path is short
	listener, err := net.Listen("unix", "plugin")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := dialSocket(t.Context(), "plugin")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	plugin, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}

	sent := bytes.Repeat([]byte("0123456"), 1<<20) // more than the socket holds
	received := make(chan []byte)
	go func() {
		data, _ := io.ReadAll(io.LimitReader(plugin, int64(len(sent))))
		plugin.Close()
		received <- data
	}()
	if n, err := conn.Write(sent); n != len(sent) || err != nil || !bytes.Equal(<-received, sent) {
		t.Fatalf("wrote %d bytes of %d, or other bytes: %v", n, len(sent), err)
	}

	// Go hands on the lowest pending signal first, so a SIGPIPE would come before the SIGWINCH.
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGPIPE, syscall.SIGWINCH)
	defer signal.Stop(signals)
	if _, err := conn.Write([]byte("goodbye")); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("a write to a plugin that has ended gave %v", err)
	}
	if err := syscall.Kill(os.Getpid(), syscall.SIGWINCH); err != nil {
		t.Fatal(err)
	}
	if first := <-signals; first != syscall.SIGWINCH {
		t.Error("the write raised", first)
	}
}
