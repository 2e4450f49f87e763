// Package secret gives the ranks of a job one random secret, through a launcher that
// others may overhear. Each rank publishes a public key, and rank 0 then publishes the
// secret sealed to each of them, by HPKE (RFC 9180).
package secret

import (
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/rand"
	"errors"
	"fmt"
)

const (
	size = 32
	// sealedSize adds HPKE's encapsulated key, and the tag of its cipher.
	sealedSize = 32 + size + 16
	purpose    = "gomca job secret"
)

var kem = hpke.DHKEM(ecdh.X25519())

// New returns a secret.
func New() []byte {
	secret := make([]byte, size)
	rand.Read(secret)
	return secret
}

// Key is a rank's means to receive a secret.
type Key struct{ private hpke.PrivateKey }

// NewKey returns a random key.
func NewKey() (Key, error) {
	private, err := kem.GenerateKey()
	return Key{private}, err
}

// Public returns the part of the key that Seal needs.
func (k Key) Public() []byte { return k.private.PublicKey().Bytes() }

// Seal returns a copy of the secret for each public key, which only that key opens.
func Seal(secret []byte, keys [][]byte) ([]byte, error) {
	sealed := make([]byte, 0, len(keys)*sealedSize)
	for _, encoded := range keys {
		key, err := kem.NewPublicKey(encoded)
		if err != nil {
			return nil, fmt.Errorf("the launcher has damaged a rank's public key: %w", err)
		}
		one, err := hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), secret)
		if err != nil {
			return nil, fmt.Errorf("seal the job's secret: %w", err)
		}
		sealed = append(sealed, one...)
	}
	return sealed, nil
}

// Open returns the secret from the result of Seal, among whose keys k had that index.
func (k Key) Open(sealed []byte, index int) ([]byte, error) {
	if len(sealed) < (index+1)*sealedSize {
		return nil, errors.New("the launcher has cut the job's sealed secret short")
	}
	secret, err := hpke.Open(k.private, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(purpose), sealed[index*sealedSize:][:sealedSize])
	if err != nil {
		return nil, fmt.Errorf("the launcher has damaged the job's sealed secret: %w", err)
	}
	return secret, nil
}
