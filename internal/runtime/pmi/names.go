package pmi

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/gomca/gomca/mca/bootstrap"
)

// OtherNames is the [bootstrap.NameService] of Hydra or Slurm.
type OtherNames struct{ *Client }

// Publish asks first, since Slurm would keep both ports.
func (c OtherNames) Publish(service, port string) error {
	if _, err := c.Lookup(service); err == nil {
		return bootstrap.ErrNameTaken
	}
	value := encoding.EncodeToString([]byte(port))
	if len(value) > c.chunk {
		return fmt.Errorf("this launcher keeps no port's name of over %d bytes", c.chunk*3/4)
	}
	_, err := c.askAbout(service, "publish_name", " port="+value, bootstrap.ErrNameTaken)
	return err
}

// Unpublish asks first, since Slurm reports no unknown name.
func (c OtherNames) Unpublish(service string) error {
	if _, err := c.Lookup(service); err != nil {
		return err
	}
	_, err := c.askAbout(service, "unpublish_name", "", bootstrap.ErrNoName)
	return err
}

// Lookup returns the port of a service.
func (c OtherNames) Lookup(service string) (string, error) {
	reply, err := c.askAbout(service, "lookup_name", "", bootstrap.ErrNoName)
	if err != nil {
		return "", err
	}
	port, err := encoding.DecodeString(reply["port"])
	if err != nil || len(port) == 0 {
		return "", bootstrap.ErrNoName
	}
	return string(port), nil
}

// askAbout names the service by a digest, which fits any launcher's line.
func (c OtherNames) askAbout(service, command, rest string, refusal error) (message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := fmt.Sprintf("cmd=%s service=gomca-%.16x%s\n", command, sha256.Sum256([]byte(service)), rest)
	if _, err := io.WriteString(c.conn, request); err != nil {
		return nil, ErrLost
	}
	line, ok := <-c.replies
	if !ok {
		return nil, ErrLost
	}
	reply, err := parse(line)
	if err == nil && (reply.failed() || reply["info"] == "fail") {
		err = refusal
	}
	return reply, err
}
