package browser

import (
	"bytes"
	"cmp"
	"image/png"
	"math"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	"cmux/internal/browser/devtools"
)

// The range of Page.SetZoom.
const (
	MinZoom = 0.25
	MaxZoom = 5.0
)

// Viewport is the area that a client gives to a page.
type Viewport struct {
	// Width and Height are in the screen's own pixels, as are frames and Mouse.
	Width, Height int
	// Scale is those pixels per CSS pixel before zoom: 2 on a dense screen.
	Scale float64
}

// Frame is one picture of a page. It is immutable: a new picture is a new pointer.
type Frame struct {
	PNG           []byte
	Width, Height int
}

// Resize lays the page out for a viewport. It loads nothing. With several
// clients, the one that last had input calls it.
func (p *Page) Resize(v Viewport) {
	v.Width, v.Height = min(max(v.Width, 1), maxViewportSide), min(max(v.Height, 1), maxViewportSide)
	v.Scale = min(max(v.Scale, 1), MaxZoom)
	p.mu.Lock()
	defer p.mu.Unlock()
	if v != p.viewport {
		p.viewport = v
		if p.tab != nil {
			p.tab.resize()
		}
	}
}

// SetZoom sets the zoom factor, within MinZoom and MaxZoom.
func (p *Page) SetZoom(zoom float64) {
	p.update(func() {
		p.history.Zoom = zoom
		if p.tab != nil {
			p.tab.resize()
		}
	})
	p.saves.trigger()
}

func (p *Page) zoom() float64 { return min(max(cmp.Or(p.history.Zoom, 1), MinZoom), MaxZoom) }

// pixelRatio is the viewport's pixels per CSS pixel.
func (p *Page) pixelRatio() float64 { return p.viewport.Scale * p.zoom() }

// Frame returns the latest picture, or nil before the first. Chromium paints
// the next only once this is called, so a slow client costs no encoding.
func (p *Page) Frame() *Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tab; t != nil {
		for _, id := range t.unacked {
			devtools.Send(t.Session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: id})
		}
		t.unacked = nil
	}
	return p.frame
}

// resize runs under page.mu. Screencasts ignore an emulated pixel ratio, so
// the view gets the viewport's full size and the page is scaled up to fill it.
func (t *tab) resize() {
	v, ratio := t.page.viewport, t.page.pixelRatio()
	type size struct {
		Width  int `json:"width"`
		Height int `json:"height"`
	}
	devtools.Send(t.Session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(math.Ceil(float64(v.Width) / ratio)), Height: int64(math.Ceil(float64(v.Height) / ratio)),
		DeviceScaleFactor: ratio, Scale: ratio, DontSetVisibleSize: new(true),
	})
	devtools.Send(t.Session, cdp.Command[size, cdp.Empty]{Method: "Emulation.setVisibleSize"}, size{v.Width, v.Height})
}

// stream starts or stops what the watchers need. It runs under page.mu.
func (t *tab) stream() {
	p := t.page
	if p.watched(Text) {
		t.reads.trigger()
	}
	if p.watched(Frames) == t.casting {
		return
	}
	if t.casting = !t.casting; !t.casting {
		devtools.Send(t.Session, page.StopScreencast, cdp.Empty{})
		t.unacked = nil
		return
	}
	started := devtools.Start(t.Session, page.StartScreencast, page.StartScreencastParams{Format: page.StartScreencastFormatPng, SendLastFrame: new(true)})
	go func() {
		// It is refused in the middle of a navigation, whose end calls stream again.
		if _, err := started(t.Context()); err != nil {
			t.update(func() { t.casting = false })
		}
	}()
}

func (t *tab) painted(e page.EventScreencastFrame) {
	size, err := png.DecodeConfig(bytes.NewReader(e.Data))
	t.update(func() {
		t.unacked = append(t.unacked, e.SessionID)
		if err == nil && (t.page.frame == nil || !bytes.Equal(e.Data, t.page.frame.PNG)) {
			t.page.frame = &Frame{PNG: e.Data, Width: size.Width, Height: size.Height}
		}
		if t.misfit() {
			t.recasts.trigger()
		}
	})
}

// misfit reports whether the latest picture is of another size than the viewport.
func (t *tab) misfit() bool {
	frame, v := t.page.frame, t.page.viewport
	return t.casting && frame != nil && (frame.Width != v.Width || frame.Height != v.Height)
}

// recast starts the screencast afresh if no picture of the right size follows a
// misfit. Chromium may drop that one, and a still page never paints another.
func (t *tab) recast() {
	time.Sleep(recastDelay)
	t.update(func() {
		if t.misfit() {
			devtools.Send(t.Session, page.StopScreencast, cdp.Empty{})
			t.casting, t.unacked = false, nil
			t.resize()
			t.stream()
		}
	})
}
