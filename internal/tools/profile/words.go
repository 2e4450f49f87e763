package profile

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// duration keeps three digits.
func duration(seconds float64) string {
	value, unit := seconds, "s"
	for _, smaller := range []string{"ms", "µs", "ns"} {
		if value == 0 || value >= 0.9995 {
			break
		}
		value, unit = value*1000, smaller
	}
	decimals := 0
	if unit != "ns" && value < 99.95 {
		decimals = 1
		if value < 9.995 {
			decimals = 2
		}
	}
	return fmt.Sprintf("%.*f %s", decimals, value, unit)
}

func percent(part float64) string {
	if part < 0.0995 {
		return fmt.Sprintf("%.1f%%", 100*part)
	}
	return fmt.Sprintf("%.0f%%", 100*part)
}

func count(n int64) string { return humanize.Comma(n) }

func byteSize(n int64) string { return humanize.IBytes(uint64(n)) }

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}
