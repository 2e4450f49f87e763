package tcp

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/gomca/gomca/params"
)

// maxAddresses bounds the ports of a rank, and what it publishes.
const maxAddresses = 16

// virtualNames begin the names that container and VM managers give their devices.
var virtualNames = []string{"docker", "br-", "virbr", "veth", "cni", "podman", "lxcbr", "lxdbr", "flannel", "kube-", "vboxnet", "vmnet"}

// hostAddresses lists the addresses of the interfaces that are up.
func hostAddresses() (found []address, err error) {
	devices, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	for _, device := range devices {
		if device.Flags&net.FlagRunning == 0 {
			continue
		}
		addrs, err := device.Addrs()
		if err != nil {
			return nil, err
		}
		for _, addr := range addrs {
			// A link-local IPv6 address means nothing without the dialler's device.
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil && (prefix.Addr().Is4() || !prefix.Addr().IsLinkLocalUnicast()) {
				found = append(found, address{prefix: prefix, class: classify(device, prefix.Addr()), device: device.Name})
			}
		}
	}
	return found, nil
}

func classify(device net.Interface, ip netip.Addr) class {
	switch {
	case ip.IsLoopback():
		return loopback
	case ip.IsLinkLocalUnicast(), slices.ContainsFunc(virtualNames, func(start string) bool { return strings.HasPrefix(device.Name, start) }):
		return virtual
	case device.Flags&net.FlagPointToPoint != 0:
		return tunnel
	}
	return ordinary
}

// choose returns the addresses that the parameters allow, best first.
func choose(found []address, v params.Values) ([]address, error) {
	included, err := parseFilter(v.Name(include), include.Get(v))
	if err != nil {
		return nil, err
	}
	excluded, err := parseFilter(v.Name(exclude), exclude.Get(v))
	if err != nil {
		return nil, err
	}
	var local, chosen []address
	matched, disabled := len(included) == 0, disableFamily.Get(v)
	for _, a := range found {
		if a.ip().Is4() && disabled == "4" || a.ip().Is6() && disabled == "6" {
			continue
		}
		wanted := len(included) == 0 || included.index(a) >= 0
		matched = matched || wanted
		if a.isLoopback() {
			local = append(local, a)
		} else if wanted && excluded.index(a) < 0 {
			if len(included) > 0 {
				a.class = ordinary // the user knows better
			}
			chosen = append(chosen, a)
		}
	}
	if !matched {
		return nil, fmt.Errorf("%s is %s, and no interface that is up here matches it: name one of %s",
			v.Name(include), strings.Join(include.Get(v), ","), describe(found))
	}
	slices.SortStableFunc(chosen, func(a, b address) int {
		return cmp.Or(included.index(a)-included.index(b), cmp.Compare(a.class, b.class), a.ip().BitLen()-b.ip().BitLen())
	})
	return append(chosen[:min(len(chosen), maxAddresses)], local...), nil
}

func describe(addresses []address) string {
	var texts []string
	for _, a := range addresses {
		texts = append(texts, fmt.Sprintf("%s (%v)", a.device, a.prefix))
	}
	return strings.Join(texts, ", ")
}

// filter is a list of interfaces.
type filter []func(address) bool

// index is the place of the first entry that matches a, or -1.
func (f filter) index(a address) int {
	return slices.IndexFunc(f, func(matches func(address) bool) bool { return matches(a) })
}

func parseFilter(parameter string, entries []string) (f filter, err error) {
	for _, entry := range entries {
		matches, err := parseEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("%s holds %q, which is neither an interface's name, such as eth0, nor a subnet, such as 10.0.0.0/8", parameter, entry)
		}
		f = append(f, matches)
	}
	return f, nil
}

func parseEntry(entry string) (matches func(address) bool, err error) {
	if ip, err := netip.ParseAddr(entry); err == nil {
		return func(a address) bool { return a.ip() == ip }, nil
	}
	if strings.Contains(entry, "/") {
		subnet, err := netip.ParsePrefix(entry)
		return func(a address) bool { return subnet.Contains(a.ip()) }, err
	}
	_, err = path.Match(entry, "")
	return func(a address) bool {
		matched, _ := path.Match(entry, a.device)
		return matched
	}, err
}
