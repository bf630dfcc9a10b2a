package keeper

// MaxNote is the size of the largest note.
const MaxNote = maxMessageSize / 2

// SetNote has the keeper remember what a server must tell its successor, and
// may not or need not write to disk. A Release forgets it.
func (c *Client) SetNote(note []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.note.Store(&note)
	c.tell(message{Kind: kindNote, Note: note})
}

// Note returns the last note that this server or an earlier one has set, or nil.
func (c *Client) Note() []byte {
	if note := c.note.Load(); note != nil {
		return *note
	}
	return nil
}
