package mapping

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/launch/hosts"
)

// Units lists the units by their usual names, smallest first.
var Units = []string{"hwthread", "core", "l1cache", "l2cache", "l3cache", "numa", "package"}

// otherNames are those of older releases of Open MPI, and of Hydra.
var otherNames = map[string]string{
	"socket": "package", "skt": "package", "nm": "numa", "thread": "hwthread", "hwt": "hwthread",
	"l1dcache": "l1cache", "l1ucache": "l1cache", "l2dcache": "l2cache", "l2ucache": "l2cache", "l3dcache": "l3cache", "l3ucache": "l3cache",
	"board": "machine", "sequential": "seq", "cpu-list": "pe-list",
}

func canonical(word string) string {
	word = strings.ToLower(strings.TrimSpace(word))
	if usual, known := otherNames[word]; known {
		return usual
	}
	return word
}

func isUnit(unit cpus.Unit) bool { return slices.Contains(Units, string(unit)) }

func unitList() string { return strings.Join(Units, ", ") }

// SetMapping reads a value of --map-by. What it does not mention stays as it is.
func (p *Policy) SetMapping(text string) (err error) {
	words := strings.Split(text, ":")
	name, list, _ := strings.Cut(canonical(words[0]), "=")
	qualifiers := words[1:]
	if name != "" {
		p.By, p.Unit, p.PerUnit = Slot, "", 0
	}
	switch {
	case name == "" || name == "slot" || name == "machine":
	case isUnit(cpus.Unit(name)):
		p.Unit = cpus.Unit(name)
	case slices.Contains([]Method{Node, Sequence, Rankfile}, Method(name)):
		p.By = Method(name)
	case name == "pe-list":
		p.CPUList, err = cpus.ParseList(list)
	case name == "ppr" && len(words) >= 3:
		err = p.setPerUnit(words[1], canonical(words[2]))
		qualifiers = words[3:]
	default:
		err = fmt.Errorf("%.80q is not one of slot, node, %s, ppr:N:node, ppr:N:UNIT, seq, rankfile:FILE=PATH and pe-list=LIST", text, unitList())
	}
	for _, qualifier := range qualifiers {
		if err == nil {
			err = p.qualifyMapping(qualifier)
		}
	}
	return err
}

func (p *Policy) setPerUnit(count, unit string) error {
	n, err := hosts.ParseCount("N in ppr:N:"+unit, count, 1, hosts.MaxRanks)
	switch {
	case err != nil:
		return err
	case unit == "node":
		p.PerHost = n
	case isUnit(cpus.Unit(unit)):
		p.Unit, p.PerUnit = cpus.Unit(unit), n
	default:
		return fmt.Errorf("the unit in ppr:N:%.40s is not one of node, %s", unit, unitList())
	}
	return nil
}

// Expand returns the first of names that begins with word, or else "". Open MPI lets
// its qualifiers be cut short.
func Expand(word string, names ...string) string {
	word = strings.ToLower(strings.TrimSpace(word))
	for _, name := range names {
		if word != "" && strings.HasPrefix(name, word) {
			return name
		}
	}
	return ""
}

func (p *Policy) qualifyMapping(qualifier string) (err error) {
	// Open MPI 4 separates qualifiers with commas too.
	if first, rest, found := strings.Cut(qualifier, ","); found && !strings.ContainsAny(rest[:min(1, len(rest))], "0123456789") {
		return errors.Join(p.qualifyMapping(first), p.qualifyMapping(rest))
	}
	key, value, _ := strings.Cut(qualifier, "=")
	switch Expand(key, "pe", "pe-list", "file", "span", "oversubscribe", "nooversubscribe", "nolocal", "hwtcpus", "corecpus", "ordered", "inherit", "noinherit") {
	case "pe":
		p.CPUsPerRank, err = hosts.ParseCount("N in PE=N", value, 1, hosts.MaxRanks)
	case "pe-list":
		p.CPUList, err = cpus.ParseList(value)
	case "file":
		p.File = value
	case "span":
		p.Span = true
	case "oversubscribe":
		p.Strict = false
	case "nooversubscribe":
		p.Strict = true
	case "nolocal":
		p.NoLocal = true
	case "hwtcpus":
		p.CPU = cpus.HWThread
	case "corecpus":
		p.CPU = cpus.Core
	case "ordered":
		p.Ordered = true
	case "noinherit": // as it always is
	case "inherit":
		err = errors.New("spawned jobs cannot inherit the mapping: leave out INHERIT, and name their hosts when spawning them")
	default:
		err = fmt.Errorf("%.80q is not one of PE=N, PE-LIST=LIST, FILE=PATH, SPAN, ORDERED, NOLOCAL, HWTCPUS, CORECPUS, OVERSUBSCRIBE and NOOVERSUBSCRIBE", qualifier)
	}
	return err
}

// SetRanking reads a value of --rank-by.
func (p *Policy) SetRanking(text string) error {
	words := strings.Split(text, ":")
	name := canonical(words[0])
	switch {
	case len(words) == 2 && isUnit(cpus.Unit(name)): // Open MPI 4's socket:span and socket:fill
		name = canonical(words[1])
	case len(words) > 1:
		name = text
	case name == "core" || name == "hwthread":
		name = string(RankByFill)
	}
	if !isUnit(cpus.Unit(name)) && !slices.Contains([]Ranking{"", RankBySlot, RankByNode, RankByFill, RankBySpan}, Ranking(name)) {
		return fmt.Errorf("%.80q is not one of slot, node, fill and span", text)
	}
	p.RankBy = Ranking(name)
	return nil
}

// SetBinding reads a value of --bind-to. What it does not mention stays as it is.
func (p *Policy) SetBinding(text string) error {
	word, qualifiers, _ := strings.Cut(text, ":")
	switch unit := cpus.Unit(canonical(word)); {
	case unit == "":
	case unit == "none" || unit == "machine":
		p.BindTo = ""
	case unit == "pe-list":
		p.BindTo = Auto
	case unit == "slot":
		p.BindTo = cpus.Core
	case unit == Listed:
		return p.setSets(qualifiers)
	case unit == Share || unit == Auto || unit == InTurn || isUnit(unit):
		p.BindTo = unit
	default:
		return fmt.Errorf("%.80q is not one of share, none, %s, rr and user:LIST", word, unitList())
	}
	for _, qualifier := range strings.FieldsFunc(qualifiers, func(r rune) bool { return r == ':' || r == ',' }) {
		if err := p.qualifyBinding(qualifier); err != nil {
			return err
		}
	}
	return nil
}

func (p *Policy) qualifyBinding(qualifier string) (err error) {
	switch Expand(qualifier, "overload-allowed", "no-overload", "if-supported", "ordered") {
	case "overload-allowed":
		p.Overload = OverloadAllowed
	case "no-overload":
		p.Overload = OverloadRefused
	case "if-supported":
		p.IfSupported = true
	case "ordered":
		p.Ordered = true
	default: // Hydra's core:N
		p.CPUsPerRank, err = hosts.ParseCount("", qualifier, 1, hosts.MaxRanks)
		if err != nil || p.BindTo != cpus.Core && p.BindTo != cpus.HWThread {
			err = fmt.Errorf("%.80q is not one of OVERLOAD-ALLOWED, NO-OVERLOAD and IF-SUPPORTED, nor a number after core or hwthread", qualifier)
		}
	}
	return err
}

// setSets reads Hydra's 0+2,1+3, which gives one rank CPUs 0 and 2, and the next 1 and 3.
func (p *Policy) setSets(text string) error {
	p.BindTo, p.Sets = Listed, nil
	for item := range strings.SplitSeq(text, ",") {
		listed, err := cpus.ParseList(strings.ReplaceAll(item, "+", ","))
		if err != nil {
			return err
		}
		p.Sets = append(p.Sets, cpus.Union(listed))
	}
	return nil
}

// Validate reports parts of a policy that contradict each other.
func (p Policy) Validate() error {
	tabled := p.By == Sequence || p.By == Rankfile
	switch {
	case p.By == Rankfile && p.File == "":
		return errors.New("mapping by rankfile needs the file: give --rankfile FILE")
	case p.File != "" && !tabled:
		return errors.New("FILE= goes only with --map-by seq and --map-by rankfile")
	case p.By == Rankfile && (p.CPUsPerRank > 1 || p.CPUList != nil):
		return errors.New("a rankfile names each rank's CPUs: leave out PE=N and the list of CPUs")
	case tabled && p.PerHost > 0:
		return fmt.Errorf("mapping by %s names each rank's host: leave out the number for each host", p.By)
	case p.Ordered && p.CPUList == nil:
		return errors.New("ORDERED needs a list of CPUs: give --cpu-list LIST")
	case isUnit(cpus.Unit(p.RankBy)) && cpus.Unit(p.RankBy) != p.unit():
		return fmt.Errorf("--rank-by %s needs --map-by %[1]s: add that, or rank by slot, node, fill or span", p.RankBy)
	}
	return nil
}
