package tcp

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/params"
)

// host makes addresses from "device=prefix" words.
func host(text string) (addresses []address) {
	for word := range strings.FieldsSeq(text) {
		name, prefix, _ := strings.Cut(word, "=")
		device, a := net.Interface{Name: name}, address{prefix: netip.MustParsePrefix(prefix), device: name, port: 7000}
		if strings.HasPrefix(name, "tun") {
			device.Flags = net.FlagPointToPoint
		}
		a.class = classify(device, a.ip())
		addresses = append(addresses, a)
	}
	return addresses
}

func ips(addresses []address) string {
	var texts []string
	for _, a := range addresses {
		texts = append(texts, a.ip().String())
	}
	return strings.Join(texts, " ")
}

func TestChoose(t *testing.T) {
	found := host("lo=127.0.0.1/8 tun0=10.8.0.1/32 docker0=172.17.0.1/16 eth0=fd00::1/64 eth0=10.0.0.1/24 ib0=192.168.0.1/24")
	for setting, want := range map[string]string{
		"if_include=":                   "10.0.0.1 192.168.0.1 fd00::1 10.8.0.1 172.17.0.1 127.0.0.1",
		"if_include=ib*, docker0":       "192.168.0.1 172.17.0.1 127.0.0.1",
		"if_include=10.0.0.0/8":         "10.8.0.1 10.0.0.1 127.0.0.1",
		"if_include=fd00::1":            "fd00::1 127.0.0.1",
		"if_include=lo":                 "127.0.0.1",
		"if_exclude=lo,eth0,10.8.0.0/9": "192.168.0.1 172.17.0.1 127.0.0.1",
		"disable_family=4":              "fd00::1",
		"if_include=eth7":               "btl_tcp_if_include is eth7, and no interface",
		"if_exclude=10.0.0.0/33":        `btl_tcp_if_exclude holds "10.0.0.0/33"`,
	} {
		name, value, _ := strings.Cut(setting, "=")
		chosen, err := choose(found, params.Of("btl_tcp_"+name, value).Scope("btl_tcp"))
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && ips(chosen) != want {
			t.Errorf("%s: got %q, %v, want %q", setting, ips(chosen), err, want)
		}
	}
}

func TestPlan(t *testing.T) {
	mine := host("eth0=10.0.0.1/24 docker0=172.17.0.1/16 lo=127.0.0.1/8")
	theirs := host("tun0=10.8.0.2/32 docker0=172.17.0.1/16 virbr0=192.168.122.1/24 eth1=10.1.0.2/24 eth0=fd00::2/64 eth0=10.0.0.2/24 lo=127.0.0.1/8")
	for sameHost, want := range map[bool]string{true: "127.0.0.1", false: "10.0.0.2 10.1.0.2 10.8.0.2 192.168.122.1"} {
		if got := ips(plan(mine, theirs, sameHost)); got != want {
			t.Errorf("same host %v: got %s, want %s", sameHost, got, want)
		}
	}
}

func TestBothEndsAgreeOnReach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := host("a=10.0.0.1/24 b=10.0.0.2/24 c=fd00::1/64 d=fd00::2/64 docker0=172.17.0.1/16 lo=127.0.0.1/8")
	some := func() []address {
		return slices.DeleteFunc(slices.Clone(pool), func(address) bool { return random.IntN(2) == 0 })
	}
	for range 1000 {
		if a, b := some(), some(); (len(plan(a, b, false)) == 0) != (len(plan(b, a, false)) == 0) {
			t.Fatalf("%s and %s disagree", ips(a), ips(b))
		}
	}
}

func TestProbesGiveUpAtTheLimit(t *testing.T) {
	for limit := 3 * time.Second; limit <= 24*time.Hour; limit += limit / 3 {
		k := keepAlive(limit)
		if k.Idle < time.Second || k.Count < 2 || k.Idle+time.Duration(k.Count)*k.Interval != limit.Round(time.Second) {
			t.Errorf("%v: got %+v", limit, k)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add(publish(host("eth0=10.0.0.1/24 eth0=fd00::1/64 lo=127.0.0.1/8")))
	f.Fuzz(func(t *testing.T, text string) {
		addresses, err := parseAddresses(text)
		if err != nil {
			return
		}
		plan(addresses[:1], addresses, false)
		if again, err := parseAddresses(publish(addresses)); err != nil || !slices.Equal(again, addresses) {
			t.Errorf("%v came back as %v, %v", addresses, again, err)
		}
	})
}
