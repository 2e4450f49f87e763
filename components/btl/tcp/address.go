package tcp

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// class says how likely an interface is to lead to other hosts, best first.
type class uint8

const (
	ordinary class = iota
	tunnel         // point to point, as a VPN's
	virtual        // a bridge for containers or virtual machines
	loopback
)

// address is one address of an interface.
type address struct {
	prefix netip.Prefix // not masked
	port   uint16
	class  class
	device string // not published
}

func (a address) ip() netip.Addr           { return a.prefix.Addr() }
func (a address) endpoint() netip.AddrPort { return netip.AddrPortFrom(a.ip(), a.port) }
func (a address) isLoopback() bool         { return a.class == loopback }

func prefixes(addresses []address) (list []netip.Prefix) {
	for _, a := range addresses {
		list = append(list, a.prefix)
	}
	return list
}

// publish writes addresses as "10.0.0.1/24 40123 0", with commas between.
func publish(addresses []address) string {
	var texts []string
	for _, a := range addresses {
		texts = append(texts, fmt.Sprint(a.prefix, " ", a.port, " ", a.class))
	}
	return strings.Join(texts, ",")
}

func parseAddresses(published string) (addresses []address, err error) {
	for text := range strings.SplitSeq(published, ",") {
		prefixText, rest, _ := strings.Cut(text, " ")
		portText, classText, _ := strings.Cut(rest, " ")
		prefix, prefixErr := netip.ParsePrefix(prefixText)
		port, portErr := strconv.ParseUint(portText, 10, 16)
		kind, classErr := strconv.ParseUint(classText, 10, 8)
		if err := cmp.Or(prefixErr, portErr, classErr); err != nil {
			return nil, fmt.Errorf("its address %q is malformed: %w", text, err)
		}
		addresses = append(addresses, address{prefix: prefix, port: uint16(port), class: class(kind)})
	}
	return addresses, nil
}

// plan returns the addresses at which to try a peer, best first. It is empty at
// both ends or at neither.
func plan(mine, theirs []address, sameHost bool) []address {
	if sameHost {
		if i := slices.IndexFunc(theirs, address.isLoopback); i >= 0 {
			return theirs[i : i+1]
		}
		return theirs
	}
	mine, theirs = outward(mine, theirs), outward(theirs, mine)
	theirs = slices.DeleteFunc(theirs, func(a address) bool {
		return !slices.ContainsFunc(mine, func(own address) bool { return own.ip().Is4() == a.ip().Is4() })
	})
	hops := func(a address) int {
		if slices.ContainsFunc(mine, func(own address) bool { return own.prefix.Contains(a.ip()) }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(theirs, func(a, b address) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(hops(a), hops(b)))
	})
	return theirs
}

// outward returns those of a host's addresses that can mean it to another host,
// which rules out any that the other has too.
func outward(addresses, others []address) []address {
	return slices.DeleteFunc(slices.Clone(addresses), func(a address) bool {
		return a.isLoopback() || slices.ContainsFunc(others, func(other address) bool { return other.ip() == a.ip() })
	})
}
