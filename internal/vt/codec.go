package vt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pierrec/lz4/v4"
)

// Encoded lines, the same in memory and on disk, are unsigned varints and two blocks:
//
//	version, flags, first row, rows, rows on screen, size, text, size, layout
//
// A compressed block is its plain size, then an LZ4 block.
const (
	linesVersion = 1
	linksFlag    = 1 // some run may have a link
	rawFlag      = 2 // the blocks are not compressed yet
	maxRowNumber = 1 << 60
)

var errDamaged = errors.New("the saved lines are damaged")

// decoder reads varints and byte strings. After a failure it returns zeros.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) fail() { d.data, d.failed = nil, true }

func (d *decoder) number(limit uint64) uint64 {
	if len(d.data) > 0 && uint64(d.data[0]) <= min(limit, 0x7f) {
		v := d.data[0]
		d.data = d.data[1:]
		return uint64(v)
	}
	v, size := binary.Uvarint(d.data)
	if size <= 0 || v > limit {
		d.fail()
		return 0
	}
	d.data = d.data[size:]
	return v
}

func (d *decoder) take(n int) []byte {
	if n > len(d.data) {
		d.fail()
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

// block reads what appendBlock wrote.
func (d *decoder) block() []byte { return d.take(int(d.number(uint64(len(d.data))))) }

func appendBlock(dst []byte, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	dst = binary.AppendUvarint(dst, uint64(size))
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return dst
}

// scratchBuffers is shared, so that no terminal keeps a compression buffer of its own.
var scratchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Encode returns the compressed form.
func (l *Lines) Encode() []byte { return l.envelope().compress() }

// envelope is encoded lines taken apart.
type envelope struct {
	flags            byte
	first            int64
	rows, screenRows int
	text, layout     []byte
}

func (l *Lines) envelope() envelope {
	return envelope{rawFlag | pick[byte](l.hasLinks, linksFlag, 0), l.first, l.Len(), l.screenRows, l.text, l.layout}
}

// parts are the encoded lines, once they are joined.
func (e envelope) parts() [][]byte {
	header := append(make([]byte, 0, 40), linesVersion, e.flags)
	for _, n := range [...]int64{e.first, int64(e.rows), int64(e.screenRows), int64(len(e.text))} {
		header = binary.AppendUvarint(header, uint64(n))
	}
	return [][]byte{header, e.text, binary.AppendUvarint(nil, uint64(len(e.layout))), e.layout}
}

func (e envelope) bytes() []byte { return bytes.Join(e.parts(), nil) }

// compress returns the bytes of a raw envelope, compressed.
func (e envelope) compress() []byte {
	scratch := scratchBuffers.Get().(*[]byte)
	defer scratchBuffers.Put(scratch)
	buffer := appendCompressed((*scratch)[:0], e.text)
	split := len(buffer)
	*scratch = appendCompressed(buffer, e.layout)
	e.text, e.layout = (*scratch)[:split], (*scratch)[split:]
	e.flags &^= rawFlag
	return e.bytes()
}

func appendCompressed(dst, plain []byte) []byte {
	dst = slices.Grow(binary.AppendUvarint(dst, uint64(len(plain))), lz4.CompressBlockBound(len(plain)))
	size, _ := lz4.CompressBlock(plain, dst[len(dst):cap(dst)], nil) // it fails only for lack of room
	return dst[:len(dst)+size]
}

func openEnvelope(data []byte) (envelope, error) {
	d := decoder{data: data}
	if version := d.number(255); version > linesVersion {
		return envelope{}, fmt.Errorf("the saved lines have format %d, and this version reads format %d", version, linesVersion)
	}
	e := envelope{flags: byte(d.number(linksFlag | rawFlag)), first: int64(d.number(maxRowNumber)), rows: int(d.number(maxDecodedBytes))}
	e.screenRows = int(d.number(uint64(e.rows)))
	e.text, e.layout = d.block(), d.block()
	if d.failed || len(d.data) > 0 {
		return envelope{}, errDamaged
	}
	return e, nil
}

// unpack appends the content of e.text or e.layout.
func (e envelope) unpack(dst, block []byte) ([]byte, error) {
	if e.flags&rawFlag != 0 {
		return append(dst, block...), nil
	}
	const maxRatio = 256 // of LZ4, so damage cannot ask for much memory
	d := decoder{data: block}
	size := int(d.number(uint64(min(maxRatio*len(block), maxDecodedBytes))))
	dst = slices.Grow(dst, size)
	if n, err := lz4.UncompressBlock(d.data, dst[len(dst):len(dst)+size]); d.failed || err != nil || n != size {
		return dst, errDamaged
	}
	return dst[:len(dst)+size], nil
}

// AppendPageText appends what [Lines.Text] would return for these bytes, without decoding the styles.
func AppendPageText(dst, data []byte) ([]byte, error) {
	e, err := openEnvelope(data)
	if err != nil {
		return dst, err
	}
	return e.unpack(dst, e.text)
}

// PageHasLinks reports, without decoding them, whether encoded lines may hold a link.
func PageHasLinks(data []byte) bool {
	e, _ := openEnvelope(data)
	return e.flags&linksFlag != 0
}

// DecodeLines decodes [Page.Bytes] or [Lines.Encode]. It is safe on any bytes,
// and what it accepts holds no control character.
func DecodeLines(data []byte) (*Lines, error) {
	e, err := openEnvelope(data)
	if err != nil {
		return nil, err
	}
	l := &Lines{first: e.first, screenRows: e.screenRows, hasLinks: e.flags&linksFlag != 0}
	if l.text, err = e.unpack(nil, e.text); err != nil {
		return nil, err
	}
	if l.layout, err = e.unpack(nil, e.layout); err != nil {
		return nil, err
	}
	if !l.index(e.rows) {
		return nil, errDamaged
	}
	return l, nil
}

// index finds the rows, and reports whether they are exactly what the emulator could have written.
func (l *Lines) index(rows int) bool {
	if rows > len(l.layout)/2 {
		return false
	}
	l.starts = make([]rowStart, 0, rows)
	text, runs := decoder{data: l.text}, runReader{data: l.layout}
	for range rows {
		l.starts = append(l.starts, rowStart{uint32(len(l.text) - len(text.data)), uint32(len(l.layout) - len(runs.data))})
		flags := runs.take(1)
		if runs.failed || RowFlags(flags[0]) > allRowFlags {
			return false
		}
		runs.link = nil
		cols := 0
		for run, ok := runs.next(); ok; run, ok = runs.next() {
			size, runes := printablePrefix(text.take(run.size))
			cols += run.cols(runes)
			if size == 0 || size < run.size || cols > MaxCols || run.shape() == Cluster && run.size > maxClusterBytes || asciiPrefix(run.link) < len(run.link) {
				return false
			}
		}
		if RowFlags(flags[0])&Wrapped == 0 && !bytes.Equal(text.take(1), []byte{'\n'}) {
			return false
		}
	}
	return !runs.failed && len(runs.data) == 0 && len(text.data) == 0
}
