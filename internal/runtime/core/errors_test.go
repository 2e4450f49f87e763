package core

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
)

func TestBlameFollowsTheTypeOfAnError(t *testing.T) {
	for err, want := range map[error]bool{
		fmt.Errorf("send: %w", &mca.PeerLost{Rank: 2, Cause: io.EOF}):         true,
		errkey.Connect.Errorf("refused"):                                      true,
		errkey.Connect.Errorf("dial: %w", errkey.PluginDied.Errorf("killed")): false,
		errors.New("lost rank 2"):                                             false,
	} {
		if got := blamesPeer(mca.DecodeError(mca.EncodeError(err))); got != want {
			t.Errorf("%q blames a peer: %v", err, got)
		}
	}
}
