package rig

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"strings"
	"time"

	"cmux/internal/vt"
)

// The size in pixels of a cell of a host with Graphics.
const (
	CellWidth  = 10
	CellHeight = 20
)

// graphics is the part of the kitty graphics protocol that cmux uses.
type graphics struct {
	pending  []byte // output that may hold the start of a command
	loading  string // the id of the image that is arriving
	images   map[string][]byte
	placed   map[string]bool
	received int
}

// Graphics gives the host terminal the kitty graphics protocol.
func Graphics() Option {
	return func(c *Client) {
		c.host.SetHost(vt.Host{CellWidth: CellWidth, CellHeight: CellHeight})
		c.graphics = &graphics{images: map[string][]byte{}, placed: map[string]bool{}}
	}
}

// feed takes output, and returns the answers to its queries.
func (g *graphics) feed(output []byte) (answers []byte) {
	g.pending = append(g.pending, output...)
	for {
		_, rest, started := bytes.Cut(g.pending, []byte("\x1b_G"))
		body, rest, ended := bytes.Cut(rest, []byte("\x1b\\"))
		if !started {
			g.pending = g.pending[max(len(g.pending)-2, 0):]
		}
		if !ended {
			return answers
		}
		g.pending = rest
		control, payload, _ := strings.Cut(string(body), ";")
		keys := map[string]string{}
		for pair := range strings.SplitSeq(control, ",") {
			key, value, _ := strings.Cut(pair, "=")
			keys[key] = value
		}
		switch keys["a"] {
		case "q":
			answers = append(answers, "\x1b_Gi="+keys["i"]+";OK\x1b\\"...)
		case "p":
			g.placed[keys["i"]] = true
		case "d":
			delete(g.placed, keys["i"])
		case "t":
			g.loading, g.images[keys["i"]] = keys["i"], nil
			g.received++
			fallthrough
		default:
			g.images[g.loading], _ = base64.StdEncoding.AppendDecode(g.images[g.loading], []byte(payload))
		}
	}
}

// Images returns the pictures on show in a host with Graphics.
func (c *Client) Images() (pictures []image.Image) {
	c.t.Helper()
	var files [][]byte
	c.Read(func(*vt.Terminal) {
		for id := range c.graphics.placed {
			files = append(files, c.graphics.images[id])
		}
	})
	for _, file := range files {
		picture, err := png.Decode(bytes.NewReader(file))
		must(c.t, err)
		pictures = append(pictures, picture)
	}
	return pictures
}

// ImagesReceived counts all the pictures that a host with Graphics has been sent.
func (c *Client) ImagesReceived() (count int) {
	c.Read(func(*vt.Terminal) { count = c.graphics.received })
	return count
}

// WhenImage is When for a host with Graphics: it waits for a new picture on
// show that meets the condition.
func (c *Client) WhenImage(act func(), condition func(image.Image) bool) time.Time {
	c.t.Helper()
	seen := c.ImagesReceived()
	return c.When(act, func(string) bool {
		g := c.graphics
		if g.received == seen || !g.placed[g.loading] {
			return false
		}
		seen = g.received
		picture, err := png.Decode(bytes.NewReader(g.images[g.loading]))
		return err == nil && condition(picture)
	})
}
