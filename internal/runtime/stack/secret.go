package stack

import (
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/internal/runtime/secret"
)

// The job's secret takes two exchanges. In the first every rank but 0 publishes a
// key, and in the second rank 0 publishes the secret, sealed to each of those.

// offerSecret adds this rank's part to its next card.
func (st *Stack) offerSecret(card *wire.Card) (err error) {
	switch {
	case st.Secret != nil:
	case st.cards == nil && st.Rank > 0:
		st.identity.key, err = secret.NewKey()
		if err == nil {
			card.PublicKey = st.identity.key.Public()
		}
	case st.cards != nil && st.Rank == 0:
		var keys [][]byte
		for _, other := range st.cards[1:] {
			keys = append(keys, other.PublicKey)
		}
		st.Secret = secret.New()
		card.SealedSecret, err = secret.Seal(st.Secret, keys)
	}
	return err
}

// takeSecret opens the secret, if rank 0 has just published it.
func (st *Stack) takeSecret() (err error) {
	if sealed := st.cards[0].SealedSecret; st.Secret == nil && sealed != nil {
		st.Secret, err = st.identity.key.Open(sealed, st.Rank-1)
	}
	return err
}

// ensureSecret follows the first exchange, and makes the second if nothing else has.
func (st *Stack) ensureSecret() error {
	switch {
	case st.Secret != nil:
	case st.Size == 1:
		st.Secret = secret.New()
	default:
		return st.exchange(atStart)
	}
	return nil
}
