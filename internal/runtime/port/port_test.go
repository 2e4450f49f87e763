package port

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/runtime/procs"
)

func TestANameKeepsTheBestAddressesAndLoopback(t *testing.T) {
	const loopback = "127.0.0.1/8 40000 3"
	var addresses []string
	for i := range 16 {
		addresses = append(addresses, fmt.Sprintf("fd77:1111:2222:3333:4444:5555:6666:%04x/128 40000 0", i))
		name := nameOf(make([]byte, secretSize), make([]byte, procs.HostSize), strings.Join(addresses, ",")+","+loopback)
		_, owner, err := parse(name + "\r\n")
		if err != nil || len(name) > MaxName || !strings.HasPrefix(owner.Addr, addresses[0]) || !strings.HasSuffix(owner.Addr, ","+loopback) {
			t.Errorf("a name of %d bytes has the addresses %q: %v", len(name), owner.Addr, err)
		}
	}
}
