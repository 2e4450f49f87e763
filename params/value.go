package params

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

var (
	errNotAllowed = errors.New("not allowed") // Spec.Normalize replaces it with what is
	errOutOfRange = errors.New("out of range")
)

// scaledInt matches sign, digits and unit. It is compiled on first use: every rank and plugin
// links this package, and most read only plain numbers.
var scaledInt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([+-]?)(0x[0-9a-f]{1,32}|0o[0-7]{1,32}|[0-9]{1,32}(?:\.[0-9]{1,32})?)\s*(?:([kmgt])(?:i?b|i)?|b)?$`)
})

func parseInt(text string) (int, error) {
	if text == "" {
		return 0, errNotAllowed
	}
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return n, nil
	}
	m := scaledInt().FindStringSubmatch(fold(text))
	if m == nil {
		return 0, errNotAllowed
	}
	sign, digits, unit := m[1], m[2], m[3]
	if n, err := strconv.Atoi(digits); err == nil && digits[0] == '0' && n >= 8 {
		return 0, fmt.Errorf("a leading zero could mean octal: write %d, or start with 0o", n)
	}
	r, ok := new(big.Rat).SetString(sign + digits)
	if !ok {
		return 0, errNotAllowed
	}
	if unit != "" {
		r.Mul(r, big.NewRat(1<<(10*(1+strings.Index("kmgt", unit))), 1))
	}
	if !r.IsInt() {
		return 0, errors.New("not a whole number")
	}
	n, err := strconv.Atoi(r.RatString())
	if err != nil {
		return 0, errOutOfRange
	}
	return n, nil
}

func parseSize(text string) (int, error) {
	n, err := parseInt(text)
	if n < 0 {
		return 0, errOutOfRange
	}
	return n, err
}

func parseFloat(text string) (float64, error) {
	f, err := strconv.ParseFloat(fold(text), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, errNotAllowed
	}
	return f, nil
}

func parseBool(text string) (bool, error) {
	text = fold(text)
	switch text {
	case "true", "t", "yes", "y", "on", "enabled", "enable":
		return true, nil
	case "false", "f", "no", "n", "off", "disabled", "disable":
		return false, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return false, errNotAllowed
	}
	return n != 0, nil
}

func parseDuration(text string) (time.Duration, error) {
	text = fold(text)
	if _, err := parseFloat(text); err == nil {
		text += "s"
	}
	if number, unit, ok := strings.Cut(text, " "); ok && !strings.ContainsFunc(unit, unicode.IsDigit) {
		text = number + strings.TrimSpace(unit)
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errNotAllowed
	}
	if d < 0 {
		return 0, errOutOfRange
	}
	return d, nil
}

var verbosities = []Choice{
	{"none", -1}, {"error", 0}, {"component", 10}, {"warn", 20},
	{"info", 40}, {"trace", 60}, {"debug", 80}, {"max", 100},
}

func parseVerbosity(text string) (int, error) {
	text = fold(text)
	if i := slices.IndexFunc(verbosities, func(c Choice) bool { return c.Word == text }); i >= 0 {
		return verbosities[i].Number, nil
	}
	n, err := parseInt(text)
	return min(max(n, -1), 100), err // job scripts say 1000 to mean "everything"
}

func (s Spec) parseEnum(text string) (string, error) {
	text = fold(text)
	if i := slices.IndexFunc(s.Choices, func(c string) bool { return fold(c) == text }); i >= 0 {
		return s.Choices[i], nil
	}
	if i, err := strconv.Atoi(text); err == nil && i >= 0 && i < len(s.Choices) {
		return s.Choices[i], nil
	}
	return "", errNotAllowed
}

func parseString(text string) (string, error) { return text, nil }

func parseList(text string) ([]string, error) { return split(text, ","), nil }

func parsePath(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text != "~" && !strings.HasPrefix(text, "~/") {
		return text, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand ~: %w", err)
	}
	return home + text[1:], nil
}

func parsePathList(text string) ([]string, error) {
	paths := split(text, ":")
	for i, p := range paths {
		var err error
		paths[i], err = parsePath(p)
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Selection is a list of names to use or to leave out. The zero Selection allows every name.
type Selection struct {
	Exclude bool     // the list began with ^
	Names   []string // in lower case
}

// Allows reports whether the list admits something known by these names (its own and its aliases).
func (s Selection) Allows(names ...string) bool {
	listed := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.Names, fold(name)) })
	return len(s.Names) == 0 || listed != s.Exclude
}

// String writes the list as a user would.
func (s Selection) String() string {
	if s.Exclude {
		return "^" + strings.Join(s.Names, ",")
	}
	return strings.Join(s.Names, ",")
}

func parseSelection(text string) (Selection, error) {
	text = fold(text)
	list := strings.TrimLeft(text, "^")
	if strings.Contains(list, "^") {
		return Selection{}, errors.New("^ may stand only at the start, where it covers the whole list")
	}
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	for _, name := range names {
		if !isName(strings.Replace(name, "/", "_", 1)) { // framework/component is a name too
			return Selection{}, fmt.Errorf("%q is not a name", name)
		}
	}
	return Selection{Exclude: list != text, Names: names}, nil
}

// split cuts text at each separator, and drops blanks and empty items.
func split(text, separator string) []string {
	var items []string
	for item := range strings.SplitSeq(text, separator) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	})
}
