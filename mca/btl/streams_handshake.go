package btl

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The handshake, with little-endian numbers:
//
//	dialler   magic (7 bytes), version (1), its rank (4), the acceptor's (4), lane (1), nonce (16)
//	acceptor  magic, version, nonce, proof (32)
//	dialler   proof
//	acceptor  one byte, 1
//
// A proof is the HMAC-SHA256, keyed by the job's secret, of its maker's role, the
// first message and the acceptor's nonce. An acceptor that is not the rank
// sought, or has another version, answers with a proof of zeros and hangs up.
const (
	magic            = "gomcaST"
	handshakeVersion = 1
	preambleSize     = len(magic) + 1
	nonceSize        = 16
	greetingSize     = preambleSize + 9 + nonceSize
	answerSize       = preambleSize + nonceSize + sha256.Size

	diallerRole  = "dial"
	acceptorRole = "accept"
)

var (
	errStranger = errors.New("the other end is not gomca")
	errImpostor = errors.New("the other end is another rank, or of another job")
)

func preamble() []byte { return append([]byte(magic), handshakeVersion) }

func newNonce() []byte {
	nonce := make([]byte, nonceSize)
	rand.Read(nonce)
	return nonce
}

func prove(secret []byte, role string, greeting, nonce []byte) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write(slices.Concat([]byte(role), greeting, nonce))
	return mac.Sum(nil)
}

type versionError uint8

func (v versionError) Error() string {
	return fmt.Sprintf("the other end has version %d of the handshake, and this one %d: use one release of gomca", uint8(v), handshakeVersion)
}

// readOpening reads a message that begins with the preamble.
func readOpening(conn io.Reader, size int) ([]byte, error) {
	message := make([]byte, size)
	if _, err := io.ReadFull(conn, message[:preambleSize]); err != nil {
		return nil, err
	}
	if string(message[:len(magic)]) != magic {
		return nil, errStranger
	}
	if version := message[len(magic)]; version != handshakeVersion {
		return nil, versionError(version)
	}
	_, err := io.ReadFull(conn, message[preambleSize:])
	return message, err
}

// challenge makes sure that conn leads to the rank sought, and returns the proof
// with which to confirm. Until then the acceptor makes no use of conn.
func challenge(conn io.ReadWriter, secret []byte, from, to int, lane Lane) (proof []byte, err error) {
	greeting := binary.LittleEndian.AppendUint32(preamble(), uint32(from))
	greeting = binary.LittleEndian.AppendUint32(greeting, uint32(to))
	greeting = append(append(greeting, byte(lane)), newNonce()...)
	if _, err := conn.Write(greeting); err != nil {
		return nil, err
	}
	answer, err := readOpening(conn, answerSize)
	if err != nil {
		return nil, err
	}
	nonce, theirs := answer[preambleSize:][:nonceSize], answer[preambleSize+nonceSize:]
	if !hmac.Equal(theirs, prove(secret, acceptorRole, greeting, nonce)) {
		return nil, errImpostor
	}
	return prove(secret, diallerRole, greeting, nonce), nil
}

func confirm(conn io.ReadWriter, proof []byte) error {
	if _, err := conn.Write(proof); err != nil {
		return err
	}
	_, err := io.ReadFull(conn, make([]byte, 1))
	return err
}

// examine is the acceptor's part of the handshake, but for the last byte.
func (m *streamModule) examine(conn io.ReadWriter) (Peer, Lane, error) {
	refuse := func() { _, _ = conn.Write(append(preamble(), make([]byte, answerSize-preambleSize)...)) }
	greeting, err := readOpening(conn, greetingSize)
	if err != nil {
		if errors.As(err, new(versionError)) {
			refuse()
		}
		return Peer{}, 0, err
	}
	fields := greeting[preambleSize:]
	peer, known := m.peers[int(binary.LittleEndian.Uint32(fields))]
	if !known || int(binary.LittleEndian.Uint32(fields[4:])) != m.env.Rank {
		refuse()
		return Peer{}, 0, errImpostor
	}
	nonce, proof := newNonce(), make([]byte, sha256.Size)
	if _, err := conn.Write(slices.Concat(preamble(), nonce, prove(m.secret, acceptorRole, greeting, nonce))); err != nil {
		return Peer{}, 0, err
	}
	if _, err := io.ReadFull(conn, proof); err != nil {
		return Peer{}, 0, err
	}
	if !hmac.Equal(proof, prove(m.secret, diallerRole, greeting, nonce)) {
		return Peer{}, 0, errImpostor
	}
	return peer, Lane(fields[8]), nil
}

func welcome(conn io.Writer) error {
	_, err := conn.Write([]byte{1})
	return err
}
