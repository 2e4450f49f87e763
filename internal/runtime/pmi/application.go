package pmi

import "strconv"

// Application returns the number of this rank's program among those of the job,
// or -1 if the launcher does not know, and how many ranks there is room for.
func (c *Client) Application() (number, universe int, err error) {
	if c.conn == nil {
		return 0, c.size, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	application, err := c.call("appnum", "cmd=get_appnum")
	if err != nil {
		return 0, 0, err
	}
	slots, err := c.call("universe_size", "cmd=get_universe_size")
	if err != nil {
		return 0, 0, err
	}
	number, err = strconv.Atoi(application["appnum"])
	if err != nil {
		number = -1
	}
	universe, _ = strconv.Atoi(slots["size"]) // Hydra gives -1 unless it was told
	return number, max(universe, c.size), nil
}
