package attr

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestCallbacksRunInTheStandardOrder(t *testing.T) {
	var events []string
	var refusal error
	newKey := func(name string, keep bool) *Key[string, int] {
		return &Key[string, int]{
			Copy: func(_ string, value int) (int, bool, error) { return value + 10, keep, nil },
			Delete: func(owner string, value int) error {
				events = append(events, fmt.Sprint(owner, " ", name, "=", value))
				return refusal
			},
			Released: func() { events = append(events, "released "+name) },
		}
	}
	a, b := newKey("a", true), newKey("b", false)
	var original, duplicate Set[string, int]
	err := errors.Join(original.Put("original", a, 1), original.Put("original", b, 2))
	a.Free()
	err = errors.Join(err, original.Put("original", a, 3), original.CopyTo("original", &duplicate), original.Clear("original"))

	refusal = errors.New("in use")
	if err := duplicate.Clear("duplicate"); !errors.Is(err, refusal) {
		t.Errorf("a refused deletion gave %v", err)
	}
	refusal = nil
	err = errors.Join(err, duplicate.Clear("duplicate"))

	want := []string{"original a=1", "original a=3", "original b=2", "duplicate a=13", "duplicate a=13", "released a"}
	if err != nil || !slices.Equal(events, want) {
		t.Errorf("got %q and %v, want %q", events, err, want)
	}
}
