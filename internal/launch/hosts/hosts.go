// Package hosts reads the lists of hosts that users and schedulers give.
package hosts

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// PerCPU as a host's Slots stands for one slot for each of its CPUs.
	PerCPU = -1

	// MaxRanks bounds a job, and so the slots of a host and the hosts of a list.
	MaxRanks = 1 << 20
)

// Host is a machine that may run ranks.
type Host struct {
	Name     string // whole, as written: never shortened or resolved
	User     string // for ssh, or empty
	Port     int    // for ssh, or 0
	Slots    int    // how many ranks fill it, or PerCPU
	MaxSlots int    // how many ranks it takes at most, or 0 for no limit
}

// Key is the same for all entries that stand for one host.
func (h Host) Key() string { return strings.ToLower(h.Name) }

// Here returns this machine.
func Here() Host {
	name, err := os.Hostname()
	if err != nil || name == "" {
		name = "localhost"
	}
	return Host{Name: name, Slots: PerCPU}
}

// IsHere reports whether h is this machine, reached without ssh. It looks a
// name up only if that is this machine's name with a domain added or removed.
func (h Host) IsHere() bool {
	if h.User != "" || h.Port != 0 {
		return false
	}
	name, own := h.Key(), Here().Key()
	if name == "localhost" || name == own || h.Name == os.Getenv("SLURMD_NODENAME") {
		return true
	}
	if strings.HasPrefix(name, own+".") || strings.HasPrefix(own, name+".") {
		addresses, _ := net.LookupHost(name)
		return slices.ContainsFunc(addresses, isOwnAddress)
	}
	return isOwnAddress(name)
}

func isOwnAddress(text string) bool {
	ip := net.ParseIP(text)
	if ip == nil || ip.IsLoopback() {
		return ip != nil
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip)
	})
}

// ParseList reads the value of --host: names separated by commas, each with one
// slot, or with N as name:N, or with one per CPU as name:*.
func ParseList(text string) ([]Host, error) {
	all, err := parseList(text)
	return all.hosts, err
}

// ParseSequence reads the same text, and gives a host for each mention.
func ParseSequence(text string) ([]Host, error) {
	all, err := parseList(text)
	return all.sequence(), err
}

func parseList(text string) (list, error) {
	var all list
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		h, counted, err := parseEntry(word)
		if !counted {
			h.Slots = 1
		}
		if err == nil {
			err = all.add(h)
		}
		if err != nil {
			return list{}, err
		}
	}
	if len(all.hosts) == 0 {
		return all, errors.New("no host is named")
	}
	return all, nil
}

// Narrow returns the hosts of pool that wanted names, in the order of wanted.
// A host keeps the pool's slots unless it is wanted with more than one.
func Narrow(pool, wanted []Host) ([]Host, error) {
	finder := NewFinder(pool)
	var narrowed []Host
	for _, w := range wanted {
		h, err := finder.Find(w)
		if err != nil {
			return nil, err
		}
		if w.Slots > 1 {
			h.Slots = w.Slots
		}
		narrowed = append(narrowed, h)
	}
	return narrowed, nil
}

// Finder finds hosts in a pool, under any name that clearly means one of them.
type Finder struct {
	pool    []Host
	byKey   map[string]Host
	byLabel map[string][]Host // by the first label of their names
}

// NewFinder returns a Finder for pool.
func NewFinder(pool []Host) Finder {
	f := Finder{pool: pool, byKey: map[string]Host{}, byLabel: map[string][]Host{}}
	for _, h := range pool {
		f.byKey[h.Key()] = h
		f.byLabel[h.label()] = append(f.byLabel[h.label()], h)
	}
	return f
}

func (h Host) label() string {
	label, _, _ := strings.Cut(h.Key(), ".")
	return label
}

// Find returns the pool's entry for wanted.
func (f Finder) Find(wanted Host) (Host, error) {
	if h, found := f.byKey[wanted.Key()]; found {
		return h, nil
	}
	// Schedulers and users differ on whether a name has its domain.
	if alike := f.byLabel[wanted.label()]; len(alike) == 1 && (alike[0].Key() == wanted.label() || wanted.Key() == wanted.label()) {
		return alike[0], nil
	}
	if wanted.IsHere() { // as localhost, say
		if i := slices.IndexFunc(f.pool, Host.IsHere); i >= 0 {
			return f.pool[i], nil
		}
	}
	return Host{}, fmt.Errorf("host %s is not among %s", wanted.Name, ShortList(f.pool))
}

var relativeName = regexp.MustCompile(`^\+[nN](\d+)`)

// Resolve replaces the +nX at the start of an entry with the name of pool's host X,
// counted from 0. Any other entry stays as it is.
func Resolve(entry string, pool []Host) (string, error) {
	match := relativeName.FindStringSubmatch(entry)
	if match == nil {
		return entry, nil
	}
	i, err := strconv.Atoi(match[1])
	if err != nil || i >= len(pool) {
		return "", fmt.Errorf("there is no host %.40s, since the job has %d and they count from +n0", match[0], len(pool))
	}
	name := pool[i].Name
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	return name + entry[len(match[0]):], nil
}

// ShortList names the first few hosts, for a message.
func ShortList(all []Host) string {
	const shown = 8
	var names []string
	for _, h := range all[:min(len(all), shown)] {
		names = append(names, h.Name)
	}
	if len(all) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(all)-shown))
	}
	return strings.Join(names, ", ")
}

// list gathers hosts in order of first mention.
type list struct {
	hosts    []Host
	index    map[string]int
	mentions []int // indexes of hosts
}

func (l *list) sequence() []Host {
	var sequence []Host
	for _, i := range l.mentions {
		sequence = append(sequence, l.hosts[i])
	}
	return sequence
}

// add appends h, or adds its slots to those of an earlier mention. Among
// several mentions, one without a count is worth one slot.
func (l *list) add(h Host) error {
	i, seen := l.index[h.Key()]
	if !seen {
		if l.index == nil {
			l.index = map[string]int{}
		}
		l.index[h.Key()] = len(l.hosts)
		l.mentions = append(l.mentions, len(l.hosts))
		l.hosts = append(l.hosts, h)
		return nil
	}
	l.mentions = append(l.mentions, i)
	first := &l.hosts[i]
	if h.User != "" && h.User != first.User || h.Port != 0 && h.Port != first.Port {
		return fmt.Errorf("host %s was already given with another user or port: give each its own name in ssh's config", h.Name)
	}
	count := func(slots int) int {
		if slots == PerCPU {
			return 1
		}
		return slots
	}
	first.Slots = min(count(first.Slots)+count(h.Slots), MaxRanks)
	first.MaxSlots = max(first.MaxSlots, h.MaxSlots)
	return nil
}

// safeName admits nothing that ssh could take for an option, or a shell for code.
var safeName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}$`)

// parseEntry reads [user@]host[:slots], and reports whether slots were given.
func parseEntry(word string) (h Host, counted bool, err error) {
	h = Host{Name: word, Slots: PerCPU}
	if user, name, ok := strings.Cut(word, "@"); ok {
		if err := h.setUser(user); err != nil {
			return h, false, err
		}
		h.Name = name
	}
	if i := strings.LastIndexByte(h.Name, ':'); i >= 0 && !isAddress(h.Name) && !strings.HasSuffix(h.Name, "]") {
		slots := h.Name[i+1:]
		h.Name, counted = h.Name[:i], true
		if slots != "*" {
			h.Slots, err = ParseCount("the number of slots", slots, 0, MaxRanks)
			if err != nil {
				return h, false, err
			}
		}
	}
	if bare := strings.Trim(h.Name, "[]"); isAddress(bare) {
		h.Name = bare
	} else if strings.HasPrefix(h.Name, "+") {
		return h, false, fmt.Errorf("%.80q is not a host name: of the relative ones, only +nX works, in --host and in a rankfile", h.Name)
	} else if !safeName.MatchString(h.Name) {
		return h, false, fmt.Errorf("%.80q is not a host name or address", h.Name)
	}
	return h, counted, nil
}

func (h *Host) setUser(user string) error {
	if !safeName.MatchString(user) {
		return fmt.Errorf("%.80q is not a user name", user)
	}
	h.User = user
	return nil
}

func isAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && (address.Zone() == "" || safeName.MatchString(address.Zone()))
}

// ParseCount reads a number from least to most. An error calls it what.
func ParseCount(what, text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s must be a whole number from %d to %d, not %.40q", what, least, most, text)
	}
	return n, nil
}
