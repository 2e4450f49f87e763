package hosts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gomca/gomca/internal/textfile"
)

// maxFileSize bounds a hostfile.
const maxFileSize = 16 << 20

var (
	comments  = regexp.MustCompile(`(?s:/\*.*?(\*/|$))|(#|//).*`)
	separator = regexp.MustCompile(`[\s\p{Zs}]*(?:(=)[\s\p{Zs}]*|(:)[\s\p{Zs}]*(\d))`)
	quotes    = strings.NewReplacer(`"`, "", `'`, "")
)

// EachLine reads a file in the style of a hostfile, which errors call what. It gives do
// the words of each line that has any, without comments, quotes or blanks round "=".
// An error names the file and the line.
func EachLine(path, what string, do func(number int, words []string) error) error {
	text, err := textfile.Read(path, what, maxFileSize)
	if err != nil {
		return err
	}
	return eachLine(path, text, do)
}

func eachLine(path, text string, do func(number int, words []string) error) error {
	text = comments.ReplaceAllStringFunc(textfile.UnixLines(text), func(comment string) string {
		blank := " "
		if strings.HasPrefix(comment, "/*") && !strings.HasSuffix(comment, "*/") {
			blank = " /* " // never closed: left in, to be refused with its line
		}
		return blank + strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	return textfile.EachLine(path, quotes.Replace(text), func(number int, line string) error {
		return do(number, strings.Fields(separator.ReplaceAllString(line, "$1$2$3")))
	})
}

// ReadFile reads a hostfile in Open MPI's form ("host slots=4") or MPICH's ("host:4").
func ReadFile(path string) ([]Host, error) {
	f := newHostfile()
	if err := EachLine(path, "hostfile", f.addLine); err != nil {
		return nil, err
	}
	return f.keep(path, f.hosts)
}

// ReadSequence reads a hostfile, and gives a host for each of its lines.
func ReadSequence(path string) ([]Host, error) {
	f := newHostfile()
	f.sized = nil // the slots do not matter, so every line of a host may give them
	if err := EachLine(path, "hostfile", f.addLine); err != nil {
		return nil, err
	}
	return f.keep(path, f.sequence())
}

// hostfile is a hostfile being read.
type hostfile struct {
	list
	sized    map[string]bool // hosts that had a slots= word; nil lets them have several
	excluded map[string]bool
}

func newHostfile() *hostfile { return &hostfile{sized: map[string]bool{}, excluded: map[string]bool{}} }

// keep returns those of listed that the file does not exclude.
func (f *hostfile) keep(path string, listed []Host) ([]Host, error) {
	listed = slices.DeleteFunc(listed, func(h Host) bool { return f.excluded[h.Key()] })
	if len(listed) == 0 {
		return nil, fmt.Errorf("%s: the hostfile names no host", path)
	}
	return listed, nil
}

func (f *hostfile) addLine(_ int, words []string) error {
	entry, exclude := strings.CutPrefix(words[0], "^")
	h, counted, err := parseEntry(entry)
	if err != nil {
		return err
	}
	if exclude {
		f.excluded[h.Key()] = true
		return nil
	}
	for _, word := range words[1:] {
		if err := f.apply(&h, word, counted); err != nil {
			return err
		}
	}
	if h.MaxSlots > 0 && h.Slots == PerCPU {
		h.Slots = h.MaxSlots
	}
	if h.MaxSlots > 0 && h.Slots > h.MaxSlots {
		return fmt.Errorf("slots=%d is more than max_slots=%d", h.Slots, h.MaxSlots)
	}
	return f.add(h)
}

// apply sets what one key=value word says about h.
func (f *hostfile) apply(h *Host, word string, counted bool) (err error) {
	key, value, _ := strings.Cut(word, "=")
	switch strings.ReplaceAll(strings.ToLower(key), "-", "_") {
	case "slots", "cpu", "count":
		if counted || f.sized[h.Key()] {
			return fmt.Errorf("the slots of host %s are given twice: keep one", h.Name)
		}
		if f.sized != nil {
			f.sized[h.Key()] = true
		}
		h.Slots, err = ParseCount(key, value, 0, MaxRanks)
	case "max_slots", "slots_max":
		h.MaxSlots, err = ParseCount(key, value, 1, MaxRanks)
	case "port":
		h.Port, err = ParseCount(key, value, 1, 65535)
	case "user", "username":
		err = h.setUser(value)
	default:
		err = fmt.Errorf(`cannot use %.80q: a line is "[user@]host [slots=N] [max_slots=N] [port=N]" or "host:N"`, word)
	}
	return err
}
