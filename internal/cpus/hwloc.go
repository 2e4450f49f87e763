package cpus

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var hwlocUnits = map[string]Unit{
	"PU": HWThread, "Core": Core, "L1Cache": L1Cache, "L2Cache": L2Cache, "L3Cache": L3Cache, "NUMANode": NUMA, "Package": Package,
}

type hwlocObject struct {
	Type     string        `xml:"type,attr"`
	CPUs     string        `xml:"cpuset,attr"`
	Children []hwlocObject `xml:"object"`
}

// ParseXML reads a topology that hwloc 2 or later has saved, as with "lstopo machine.xml".
func ParseXML(text string) (Topology, error) {
	var root hwlocObject
	if err := xml.Unmarshal([]byte(text), &root); err != nil {
		return nil, err
	}
	t := Topology{}
	if err := root.addTo(t); err != nil {
		return nil, err
	}
	if t[HWThread] == nil {
		return nil, errors.New("it describes no CPU")
	}
	t.complete()
	return t, nil
}

func (o hwlocObject) addTo(t Topology) error {
	if unit, known := hwlocUnits[o.Type]; known {
		set, err := parseMask(o.CPUs)
		if err != nil {
			return err
		}
		// A second kind of memory beside the same CPUs is no further place for ranks.
		repeated := slices.ContainsFunc(t[unit], func(other Set) bool { return slices.Equal(other, set) })
		if len(set) > 0 && !repeated {
			t[unit] = append(t[unit], set)
		}
	}
	for _, child := range o.Children {
		if err := child.addTo(t); err != nil {
			return err
		}
	}
	return nil
}

// parseMask reads words of 32 bits, the highest first: 0x00000003,,0x00000001.
func parseMask(text string) (Set, error) {
	words := strings.Split(text, ",")
	slices.Reverse(words)
	var set Set
	for i, word := range words {
		bits, err := strconv.ParseUint(cmp.Or(word, "0"), 0, 32)
		if err != nil || 32*i >= maxCPUs {
			return nil, fmt.Errorf("%.40q is not a set of CPUs", text)
		}
		for bit := range 32 {
			if bits>>bit&1 == 1 {
				set = append(set, 32*i+bit)
			}
		}
	}
	return set, nil
}
