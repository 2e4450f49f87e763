package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// visit is no rank. It tries the sockets and the processes that its arguments
// name, as "unix:ADDRESS", "unixpacket:ADDRESS" or "pid:N", and says which let it in.
func visit(targets []string) {
	for _, target := range targets {
		kind, name, _ := strings.Cut(target, ":")
		if kind == "pid" && opens(name) || kind != "pid" && admits(kind, name) {
			fmt.Println("open", target)
		} else {
			fmt.Println("shut", target)
		}
	}
}

// opens reports whether a process's memory, or any of its files, can be opened.
func opens(pid string) bool {
	paths, _ := filepath.Glob("/proc/" + pid + "/fd/*")
	for _, path := range append([]string{"/proc/" + pid + "/mem"}, paths...) {
		if file, err := os.Open(path); err == nil {
			return file.Close() == nil
		}
	}
	return false
}

// admits reports whether a server speaks, or listens, rather than hanging up.
func admits(network, address string) bool {
	conn, err := net.Dial(network, address)
	if err != nil {
		return false
	}
	defer conn.Close()
	timeout := 10 * time.Second
	if os.Getuid() == 0 { // the job's owner, whom a server waits for
		timeout = 200 * time.Millisecond
	}
	_ = conn.SetReadDeadline(time.Now().Add(timeout))
	_, err = conn.Read(make([]byte, 1))
	return err == nil || errors.Is(err, os.ErrDeadlineExceeded)
}
