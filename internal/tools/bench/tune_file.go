package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gomca/gomca/mca"
)

// setting is the choices for one parameter.
type setting struct {
	parameter string
	choices   []choice
}

func settingsOf(choices []choice) (settings []setting) {
	for _, c := range choices {
		if len(settings) == 0 || settings[len(settings)-1].parameter != c.parameter {
			settings = append(settings, setting{parameter: c.parameter})
		}
		last := &settings[len(settings)-1]
		last.choices = append(last.choices, c)
	}
	return settings
}

func (s setting) value(separator string) string {
	var values []string
	for _, c := range s.choices {
		values = append(values, c.value)
	}
	return strings.Join(values, separator)
}

// file writes a parameter file, with what each choice has gained.
func (t *tuner) file(kept []choice) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Written by mcabench tune of gomca %s on %s. Use it with mcarun --tune FILE.\n", mca.Version, time.Now().Format(time.DateOnly))
	if flags := slices.Concat(t.HostFlags, t.parameterFlags()); flags != nil {
		fmt.Fprintf(&b, "# It was measured with %q.\n", strings.Join(flags, " "))
	}
	for _, ranks := range t.Ranks {
		fmt.Fprintf(&b, "# Measured: ranks=%d hosts=%d\n", ranks, t.hosts[ranks])
	}
	b.WriteString("# A figure is a row's speed with this file, as a multiple of its speed without.\n")
	unchanged := slices.Clone(t.Names)
	for _, s := range settingsOf(kept) {
		unchanged = slices.DeleteFunc(unchanged, func(name string) bool { return name == s.parameter || rulesParameter(name) == s.parameter })
		b.WriteString("\n")
		for _, c := range s.choices {
			fmt.Fprintf(&b, "# %s\n", c.value)
			for i, row := range c.rows {
				fmt.Fprintf(&b, "#   %-32v %.2f\n", row, c.gains[i])
			}
		}
		fmt.Fprintf(&b, "%s = %s\n", s.parameter, s.value(", "))
	}
	if len(unchanged) > 0 {
		fmt.Fprintf(&b, "\n# Nothing was clearly faster than the default for: %s.\n", strings.Join(unchanged, ", "))
	}
	return b.String()
}
