package port

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/tlslink"
)

// maxMessage is more than the cards of the largest job take.
const maxMessage = 1 << 30

// Conn joins a client to the server that has accepted it.
type Conn struct{ stream *tlslink.Conn }

// secure takes ownership of the socket. Its handshake needs both ends, so a client
// either is accepted or has given up.
func secure(ctx context.Context, socket *os.File, secret []byte, end int) (*Conn, error) {
	shakeHands := tlslink.Dial
	if end == server {
		shakeHands = tlslink.Accept
	}
	stream, err := shakeHands(ctx, socket, mca.Job{Rank: end, Secret: secret}, server+client-end, 0)
	if err != nil {
		return nil, err
	}
	return &Conn{stream}, nil
}

// Swap sends a message, and returns the one that the other end gives to its Swap.
func (c *Conn) Swap(mine []byte) ([]byte, error) {
	sent := make(chan error, 1)
	go func() {
		_, err := c.stream.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(mine))), mine...))
		sent <- err
	}()
	theirs, err := c.receive()
	if err != nil {
		return nil, err
	}
	return theirs, <-sent
}

func (c *Conn) receive() ([]byte, error) {
	var length uint32
	if err := binary.Read(c.stream, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if length > maxMessage {
		return nil, fmt.Errorf("the other end announces %d bytes", length)
	}
	message := make([]byte, length)
	_, err := io.ReadFull(c.stream, message)
	return message, err
}

// Close ends the other end's Swap too.
func (c *Conn) Close() error { return c.stream.Close() }
