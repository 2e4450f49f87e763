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

// ReadFile reads a hostfile in Open MPI's form ("host slots=4") or MPICH's
// ("host:4"). An error names the file and the line.
func ReadFile(path string) ([]Host, error) {
	text, err := textfile.Read(path, "hostfile", maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseFile(path, text)
}

func parseFile(path, text string) ([]Host, error) {
	text = comments.ReplaceAllStringFunc(textfile.UnixLines(text), func(comment string) string {
		blank := " "
		if strings.HasPrefix(comment, "/*") && !strings.HasSuffix(comment, "*/") {
			blank = " /* " // never closed: left in, to be refused with its line
		}
		return blank + strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	f := hostfile{sized: map[string]bool{}, excluded: map[string]bool{}}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := f.addLine(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	all := slices.DeleteFunc(f.hosts, func(h Host) bool { return f.excluded[h.Key()] })
	if len(all) == 0 {
		return nil, fmt.Errorf("%s: the hostfile names no host", path)
	}
	return all, nil
}

// hostfile is a hostfile being read.
type hostfile struct {
	list
	sized    map[string]bool // hosts that had a slots= word
	excluded map[string]bool
}

func (f *hostfile) addLine(line string) error {
	words := strings.Fields(separator.ReplaceAllString(quotes.Replace(line), "$1$2$3"))
	if len(words) == 0 {
		return nil
	}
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
		f.sized[h.Key()] = true
		h.Slots, err = parseCount(key, value, 0, MaxRanks)
	case "max_slots", "slots_max":
		h.MaxSlots, err = parseCount(key, value, 1, MaxRanks)
	case "port":
		h.Port, err = parseCount(key, value, 1, 65535)
	case "user", "username":
		err = h.setUser(value)
	default:
		err = fmt.Errorf(`cannot use %.80q: a line is "[user@]host [slots=N] [max_slots=N] [port=N]" or "host:N"`, word)
	}
	return err
}
