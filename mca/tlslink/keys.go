package tlslink

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
)

// Client returns the settings for one end of a TLS 1.3 connection, whose other end
// must have those of [Server] for the same secret and label.
func Client(secret []byte, label string) *tls.Config {
	return config(deriveKey(secret, "client "+label), deriveKey(secret, "server "+label))
}

// Server is the counterpart of [Client].
func Server(secret []byte, label string) *tls.Config {
	return config(deriveKey(secret, "server "+label), deriveKey(secret, "client "+label))
}

// deriveKey makes a key that only signs handshakes. TLS agrees on fresh keys for the traffic.
func deriveKey(secret []byte, label string) ed25519.PrivateKey {
	seed, err := hkdf.Key(sha256.New, secret, nil, "gomca tls "+label, ed25519.SeedSize)
	if err != nil {
		panic(err) // only for a length that HKDF cannot give, or a secret too short for FIPS 140
	}
	return ed25519.NewKeyFromSeed(seed)
}

var errWrongKey = errors.New("the other end does not have the key of this link")

func config(ours, theirs ed25519.PrivateKey) *tls.Config {
	certify := func() (*tls.Certificate, error) {
		template := &x509.Certificate{SerialNumber: big.NewInt(1)}
		der, err := x509.CreateCertificate(rand.Reader, template, template, ours.Public(), ours)
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: ours}, err
	}
	return &tls.Config{
		MinVersion:           tls.VersionTLS13,
		CurvePreferences:     []tls.CurveID{tls.X25519},
		GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certify() },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certify() },

		// Each end knows the other's very key, which takes the place of names, dates and authorities.
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !theirs.Public().(ed25519.PublicKey).Equal(state.PeerCertificates[0].PublicKey) {
				return errWrongKey
			}
			return nil
		},

		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}
}
