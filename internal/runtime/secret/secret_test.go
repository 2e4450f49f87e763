package secret

import (
	"bytes"
	"testing"
)

func TestEachKeyOpensItsOwnCopyAlone(t *testing.T) {
	keys, public := make([]Key, 3), make([][]byte, 3)
	for i := range keys {
		var err error
		keys[i], err = NewKey()
		if err != nil {
			t.Fatal(err)
		}
		public[i] = keys[i].Public()
	}
	secret := New()
	sealed, err := Seal(secret, public)
	if err != nil || bytes.Contains(sealed, secret[:8]) {
		t.Fatalf("sealed %x into %x: %v", secret, sealed, err)
	}
	for i, key := range keys {
		for index := range len(keys) + 1 {
			if got, err := key.Open(sealed, index); (err == nil) != (index == i) || err == nil && !bytes.Equal(got, secret) {
				t.Errorf("key %d opened copy %d to %x: %v", i, index, got, err)
			}
		}
	}
	if _, err := Seal(secret, [][]byte{public[0][1:]}); err == nil {
		t.Error("a damaged key was taken")
	}
}
