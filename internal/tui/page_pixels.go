package tui

import (
	"encoding/base64"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cmux/internal/browser"
	"cmux/internal/tui/frame"
	"cmux/internal/vt"
)

// See https://sw.kovidgoyal.net/kitty/graphics-protocol/.
const (
	// pageCell marks the cells that a page lies over. The image is placed only
	// where they are left, so menus and dialogs cover it. A negative z-index
	// would do the same, but kitty 0.26 then garbles the rest of the screen.
	pageCell = '\u00a0'
	// imageChunk is the bytes that fill one escape sequence's 4096 of base64.
	imageChunk = 3072

	// A moving page is paced by its bytes per second, to leave room for typing.
	localImageRate  = 32 << 20
	remoteImageRate = 1 << 20

	// plainCellHeight is the pixels of a row on a screen of ordinary density.
	plainCellHeight = 18
	wheelStep       = 60 // CSS pixels
)

// pagePixels shows a page's frames through the kitty graphics protocol.
type pagePixels struct {
	*pageView
	stop func()

	// want is what the last draw asked for, sent what the host has, and parts
	// where the host shows it.
	want, sent picture
	parts      []frame.Rect
	// imageID is the host's name for sent. The next frame takes the other id of
	// its pair, so that one is always on show.
	imageID   int
	notBefore time.Time
}

type picture struct {
	frame *browser.Frame
	rect  frame.Rect
	// screen changes when the screen is erased, which erases images too.
	screen *frame.Frame
}

func newPagePixels(v *pageView) *pagePixels {
	v.wants.allMotion = true
	return &pagePixels{pageView: v, stop: v.page.Watch(browser.Frames, v.redraw), imageID: 1<<16 + rand.IntN(1<<30)}
}

func (p *pagePixels) close() {
	p.stop()
	p.wants.allMotion = false
	p.client.out = p.appendRemoval(p.client.out)
}

// cellSize is in pixels, or zero. The tty's own figure follows changes of font size.
func (c *client) cellSize() image.Point {
	if cell := image.Pt(c.size.PixelWidth/c.size.Cols, c.size.PixelHeight/c.size.Rows); cell.X > 0 && cell.Y > 0 {
		return cell
	}
	return image.Pt(c.caps.CellWidth, c.caps.CellHeight)
}

func (c *client) showsPixels() bool {
	return c.caps.KittyGraphics && c.cellSize().X > 0 && c.cellSize().Y > 0
}

func pixelsOf(p *pane) *pagePixels {
	if v, ok := p.content.(*pageView); ok {
		pixels, _ := v.body.(*pagePixels)
		return pixels
	}
	return nil
}

func (p *pagePixels) draw(area frame.Canvas, status browser.Status) {
	c, cell := p.client, p.client.cellSize()
	width, height := area.Width*cell.X, area.Height*cell.Y
	if width == 0 || height == 0 || status.Error != "" {
		p.want = picture{}
		return
	}
	if c.scene.Leading {
		p.page.Resize(browser.Viewport{Width: width, Height: height, Scale: math.Round(2*float64(cell.Y)/plainCellHeight) / 2})
	}
	if !time.Now().Before(p.notBefore) {
		p.want.frame = p.page.Frame()
	}
	if f := p.want.frame; f != nil {
		// A frame of another size, as for another client, shrinks to fit.
		scale := min(1, float64(width)/float64(f.Width), float64(height)/float64(f.Height))
		cells := func(pixels, cell int) int { return max(1, int(math.Round(scale*float64(pixels)/float64(cell)))) }
		covered := area.Sub(0, 0, cells(f.Width, cell.X), cells(f.Height, cell.Y))
		covered.Tile(pageCell, vt.Style{})
		p.want.rect, p.want.screen = covered.Rect, c.frame
	}
}

// appendImages brings the host's images up to date, after the cells.
func (c *client) appendImages(output []byte) []byte {
	for _, pane := range c.layout.panes {
		if p := pixelsOf(pane); p != nil {
			output = p.appendImage(output)
		}
	}
	return output
}

func (p *pagePixels) appendImage(output []byte) []byte {
	if p.want.frame == nil {
		return p.appendRemoval(output)
	}
	parts := p.client.frame.Canvas().At(p.want.rect).Tiled(pageCell)
	if p.want == p.sent && slices.Equal(parts, p.parts) {
		return output
	}
	id := p.imageID
	if p.want != p.sent || len(p.parts) == 0 {
		id ^= 1
		output = p.appendPNG(output, id)
	}
	output = append(output, ansi.SetModeSynchronizedOutput+ansi.SaveCursor...)
	if id == p.imageID {
		output = fmt.Appendf(output, "\x1b_Ga=d,d=i,i=%d,q=2\x1b\\", id)
	}
	whole, f := p.want.rect, p.want.frame
	for i, r := range parts {
		output = fmt.Appendf(output, "%s\x1b_Ga=p,i=%d,p=%d,x=%d,y=%d,w=%d,h=%d,c=%d,r=%d,C=1,q=2\x1b\\",
			ansi.CursorPosition(r.X+1, r.Y+1), id, i+1,
			(r.X-whole.X)*f.Width/whole.Width, (r.Y-whole.Y)*f.Height/whole.Height,
			r.Width*f.Width/whole.Width, r.Height*f.Height/whole.Height, r.Width, r.Height)
	}
	// Some hosts free every image that has no placement along with the one named.
	if id != p.imageID {
		output = p.appendRemoval(output)
	}
	p.imageID, p.sent, p.parts = id, p.want, parts
	return append(output, ansi.RestoreCursor+ansi.ResetModeSynchronizedOutput...)
}

func (p *pagePixels) appendPNG(output []byte, id int) []byte {
	png, control := p.want.frame.PNG, fmt.Sprintf("a=t,f=100,i=%d,", id)
	for rest := png; len(rest) > 0; control = "" {
		chunk := rest[:min(len(rest), imageChunk)]
		rest = rest[len(chunk):]
		output = fmt.Appendf(output, "\x1b_G%sq=2,m=%d;", control, min(len(rest), 1))
		output = append(base64.StdEncoding.AppendEncode(output, chunk), "\x1b\\"...)
	}

	rate := localImageRate
	if p.client.getenv("SSH_CONNECTION") != "" {
		rate = remoteImageRate
	}
	pause := time.Duration(len(png)) * time.Second / time.Duration(rate)
	p.notBefore = time.Now().Add(pause)
	time.AfterFunc(pause, p.redraw)
	return output
}

func (p *pagePixels) appendRemoval(output []byte) []byte {
	if p.sent.frame == nil {
		return output
	}
	p.sent = picture{}
	return fmt.Appendf(output, "\x1b_Ga=d,d=I,i=%d,q=2\x1b\\", p.imageID)
}

func (p *pagePixels) key(key vt.Key) { p.page.TapKey(key) }

func (p *pagePixels) mouse(event vt.Mouse) {
	cell, within := p.client.cellSize(), p.client.pointer.withinCell
	if !p.client.caps.PixelMouse {
		within = cell.Div(2)
	}
	mouse := browser.Mouse{
		X: float64(event.X*cell.X + within.X), Y: float64(event.Y*cell.Y + within.Y),
		Button: event.Button, Action: event.Action, Mods: event.Mods,
	}
	if !isWheel(event.Button) {
		p.page.SendMouse(mouse)
		return
	}
	step := [...]image.Point{{0, -1}, {0, 1}, {-1, 0}, {1, 0}}[event.Button-vt.WheelUp].Mul(wheelStep)
	p.page.SendWheel(mouse, float64(step.X), float64(step.Y))
}

// inCells turns a mouse report in pixels, which the host sends while a page is
// on show, into one in cells.
func (c *client) inCells(event vt.Mouse) vt.Mouse {
	if cell := c.cellSize(); c.caps.PixelMouse && cell.X > 0 && cell.Y > 0 {
		c.pointer.withinCell = image.Pt(event.X%cell.X, event.Y%cell.Y)
		event.X, event.Y = event.X/cell.X, event.Y/cell.Y
	}
	return event
}
