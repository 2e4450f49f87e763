package procs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
)

// HostSize is the length of a host's identity.
const HostSize = 12

// ThisHost returns an identity that is the same for processes that share a kernel and
// a network namespace, and so can reach each other's abstract sockets.
func ThisHost() ([]byte, error) {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	network, networkErr := os.Readlink("/proc/self/ns/net")
	if err := errors.Join(bootErr, networkErr); err != nil {
		return nil, fmt.Errorf("identify this host (is /proc mounted?): %w", err)
	}
	sum := sha256.Sum256(append(boot, network...))
	return sum[:HostSize], nil
}
