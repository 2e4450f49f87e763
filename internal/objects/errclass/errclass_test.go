package errclass

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/gomca/gomca/internal/runtime/core"
)

func TestAnErrorKeepsItsClassAndItsCause(t *testing.T) {
	err := fmt.Errorf("open: %w", NoSuchFile.Errorf("a.dat: %w", fs.ErrNotExist))
	if Of(err) != NoSuchFile || !errors.Is(err, NoSuchFile) || !errors.Is(err, fs.ErrNotExist) || errors.Is(err, IO) {
		t.Errorf("%v has the class %v", err, Of(err))
	}
	if !errors.Is(Rank.Errorf("no such rank"), core.ErrRank) {
		t.Error("a class does not match its sentinel")
	}
	for err, want := range map[error]Code{nil: Success, fmt.Errorf("%w 7", core.ErrTag): Tag, fmt.Errorf("%w", Quota): Quota, fs.ErrClosed: Other} {
		if Of(err) != want {
			t.Errorf("%v has the class %v, want %v", err, Of(err), want)
		}
	}
}

func TestAClassIsRemovedAfterItsCodes(t *testing.T) {
	class := AddClass()
	code, err := AddCode(class)
	if got, _ := code.Class(); err != nil || got != class {
		t.Fatalf("the code has the class %d (%v)", got, err)
	}
	if class.Remove(true) == nil {
		t.Error("a class with a code was removed")
	}
	if err := errors.Join(code.Remove(false), class.Remove(true)); err != nil || Code(LastUsed) != LastCode {
		t.Errorf("the last used code is %d (%v)", LastUsed, err)
	}
}
