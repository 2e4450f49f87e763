package pmi

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
)

// directLimit is the largest job in which every rank fetches every other's
// data. Above it rank 0 alone does, and publishes one table: a second barrier
// costs less than size² requests.
const directLimit = 8

// maxTable bounds what all ranks publish together.
const maxTable = 1 << 30

var errBadTable = errors.New("the launcher returned damaged start-up data: are all ranks built with the same release of gomca?")

// Allgather publishes data, which may have any length, and returns what every
// rank published, by rank. It implies a Barrier.
func (c *Client) Allgather(data []byte) ([][]byte, error) {
	if c.size == 1 {
		return [][]byte{bytes.Clone(data)}, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.round++
	if err := c.put(c.nameOf(c.rank), data); err != nil {
		return nil, err
	}
	if err := c.barrier(); err != nil {
		return nil, err
	}
	switch {
	case c.size <= directLimit:
		return c.getEach(data)
	case c.rank == 0:
		return c.publishTable(data)
	default:
		return c.getTable()
	}
}

const (
	forFirst  = "gomca-first" // begins the keys that only rank 0 gets
	tableName = "gomca-table"
)

// ForOtherHosts returns the puts that a host without rank 0 can need. The rest
// would make a launcher's traffic grow with hosts times ranks.
func ForOtherHosts(puts map[string]string) map[string]string {
	puts = maps.Clone(puts)
	maps.DeleteFunc(puts, func(key, _ string) bool { return strings.HasPrefix(key, forFirst) })
	return puts
}

// nameOf is the name of a rank's data.
func (c *Client) nameOf(rank int) string {
	if c.size > directLimit {
		return forFirst + strconv.Itoa(rank)
	}
	return "gomca-rank" + strconv.Itoa(rank)
}

func (c *Client) getEach(own []byte) ([][]byte, error) {
	all := make([][]byte, c.size)
	for rank := range all {
		var err error
		if rank == c.rank {
			all[rank] = bytes.Clone(own)
		} else {
			all[rank], err = c.get(c.nameOf(rank))
			if c.allowForDeaths(err) != nil {
				return nil, fmt.Errorf("no start-up data from rank %d (is it built with gomca?): %w", rank, err)
			}
		}
	}
	return all, nil
}

func (c *Client) publishTable(own []byte) ([][]byte, error) {
	all, err := c.getEach(own)
	if err != nil {
		return nil, err
	}
	if err := c.put(tableName, packTable(all)); err != nil {
		return nil, err
	}
	return all, c.barrier()
}

func (c *Client) getTable() ([][]byte, error) {
	if err := c.barrier(); err != nil {
		return nil, err
	}
	table, err := c.get(tableName)
	if err != nil {
		return make([][]byte, c.size), c.allowForDeaths(err)
	}
	return splitTable(table, c.size)
}

// packTable compresses, since ranks publish much the same and each fetches it all.
func packTable(all [][]byte) []byte {
	var table []byte
	for _, data := range all {
		table = append(binary.AppendUvarint(table, uint64(len(data))), data...)
	}
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.DefaultCompression) // none of these can fail
	_, _ = w.Write(table)
	_ = w.Close()
	return packed.Bytes()
}

func splitTable(packed []byte, size int) ([][]byte, error) {
	table, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxTable))
	if err != nil {
		return nil, errBadTable
	}
	all := make([][]byte, size)
	for rank := range all {
		length, n := binary.Uvarint(table)
		if n <= 0 || length > uint64(len(table)-n) {
			return nil, errBadTable
		}
		end := n + int(length)
		all[rank], table = table[n:end:end], table[end:]
	}
	return all, nil
}

func (c *Client) key(name string, part int) string {
	return fmt.Sprintf("%s-%d-%d", name, c.round, part)
}

// put stores data in as many values as it takes. A dot ends the last, which is
// thus never empty.
func (c *Client) put(name string, data []byte) error {
	text := encoding.EncodeToString(data) + "."
	for part := 0; text != ""; part++ {
		n := min(len(text), c.chunk)
		if _, err := c.call("put_result", fmt.Sprintf("cmd=put kvsname=%s key=%s value=%s", c.space, c.key(name, part), text[:n])); err != nil {
			return err
		}
		text = text[n:]
	}
	return nil
}

func (c *Client) get(name string) ([]byte, error) {
	var text []byte
	for part := 0; ; part++ {
		reply, err := c.call("get_result", fmt.Sprintf("cmd=get kvsname=%s key=%s", c.space, c.key(name, part)))
		if err != nil {
			return nil, err
		}
		value, last := strings.CutSuffix(reply["value"], ".")
		text = append(text, value...)
		if last {
			return encoding.AppendDecode(nil, text)
		}
	}
}
