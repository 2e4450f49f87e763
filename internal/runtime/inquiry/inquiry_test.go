package inquiry

import (
	"strings"
	"testing"
)

func receiving(size int, source func(rank int) int) []Rank {
	ranks := make([]Rank, size)
	for rank := range ranks {
		a := &Answer{Calls: []Counted[string]{{"in mpi.Recv", 1}}}
		a.SetItems(map[Item]int{{Kind: Receive, Awaited: true, Peer: source(rank), Comm: "world"}: 1})
		ranks[rank].Answer = a
	}
	return ranks
}

func TestALargeRingFoldsToOneStory(t *testing.T) {
	const want = `  ranks 0-9999: in mpi.Recv
      waits to receive from rank r+1 with tag 0 on world
  A cycle of waits: rank 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> 6 -> 7 -> 8 -> 9 -> ... -> 9999 -> 0.
`
	if got := Hang(receiving(10_000, func(rank int) int { return (rank + 1) % 10_000 })); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestUnlikeRanksAreCutShortAndAChainIsNoCycle(t *testing.T) {
	got := Hang(receiving(1000, func(rank int) int { return rank/2 - 1 }))
	if strings.Count(got, "\n") > 2*maxGroups+1 || !strings.Contains(got, "480 more kinds") || strings.Contains(got, "cycle") {
		t.Errorf("got\n%s", got)
	}
}

func TestAFloodGivesAShortAnswer(t *testing.T) {
	items := map[Item]int{{Kind: Receive, Awaited: true, Tag: 1 << 30, Comm: "world"}: 1}
	for tag := range 50_000 {
		items[Item{Kind: Held, Tag: tag, Comm: "world"}], items[Item{Kind: Receive, Tag: tag, Comm: "world"}] = 1, 1
	}
	sent := new(Answer)
	sent.SetItems(items)
	a, err := Decode(sent.Encode())
	if err != nil || len(sent.Encode()) > 16<<10 {
		t.Fatal(err, len(sent.Encode()))
	}
	if got := Hang([]Rank{{Answer: a}}); !strings.Contains(got, "waits to receive from rank 0 with tag 1073741824") || !strings.Contains(got, "and 99993 more") {
		t.Errorf("got\n%s", got)
	}
}
