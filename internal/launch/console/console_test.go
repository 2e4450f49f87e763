package console

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func write(t *testing.T, c *Console, rank int, text string, last bool) {
	t.Helper()
	if err := c.Write(Source{Rank: rank}, []byte(text), last); err != nil {
		t.Fatal(err)
	}
}

func TestLinesStayWholeHoweverTheyAreCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 200 {
			var out strings.Builder
			c := New(Options{Stdout: &out, Tag: true})
			unsent, want := make([]string, 4), make([][]string, 4)
			for rank := range unsent {
				for i := range 20 {
					line := strings.Repeat(fmt.Sprint(i), random.IntN(8)) + "\n"
					unsent[rank] += line
					want[rank] = append(want[rank], fmt.Sprintf("[1,%d]<stdout>: %s", rank, line))
				}
			}
			for strings.Join(unsent, "") != "" {
				rank := random.IntN(len(unsent))
				n := min(random.IntN(12), len(unsent[rank]))
				write(t, c, rank, unsent[rank][:n], false)
				unsent[rank] = unsent[rank][n:]
			}
			got := make([][]string, 4)
			for line := range strings.Lines(out.String()) {
				got[line[3]-'0'] = append(got[line[3]-'0'], line)
			}
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func TestUnfinishedLineDelaysOthersOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		c := New(Options{Stdout: &out})
		write(t, c, 0, "name? ", false)
		write(t, c, 1, "busy\n", false)
		if out.String() != "name? " || !c.Holding() {
			t.Fatalf("got %q", &out)
		}
		time.Sleep(holdTime)
		if err := c.Tick(); err != nil || out.String() != "name? \nbusy\n" {
			t.Fatalf("got %q, %v", &out, err)
		}
	})
}

func TestLastLineGetsAnEndOnlyIfMoreFollows(t *testing.T) {
	var out strings.Builder
	c := New(Options{Stdout: &out})
	write(t, c, 0, "a", true)
	write(t, c, 1, "b", true)
	write(t, c, 2, "", true)
	if err := c.Close(false); err != nil || out.String() != "a\nb" {
		t.Errorf("got %q, %v", &out, err)
	}
}
