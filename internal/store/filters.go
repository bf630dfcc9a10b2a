package store

import (
	"encoding/binary"
	"iter"
	"os"
	"sync"

	"cmux/internal/vt"
)

// A filterFile holds the search filters of a segment's pages. They stand apart
// from the pages so that one read gets them all, even from a cold disk. A page
// without a whole filter is merely searched in full, so the file is never
// synced, and no trouble with it is an error.
type filterFile struct {
	log     *logFiles
	segment uint32
}

const filterPrefixSize = 8

var filterBuffers = sync.Pool{New: func() any { return new([]byte) }}

// appendFilterRecord changes the case of text.
func appendFilterRecord(dst []byte, first int64, page, text []byte) []byte {
	return appendRecord(dst, filterRecord, vt.AppendFilter(binary.LittleEndian.AppendUint64(nil, uint64(first)), page, text))
}

func (f filterFile) path() string { return f.log.numberedPath(f.segment, filtersSuffix) }

func (f filterFile) write(offset int64, records []byte) {
	if len(records) > 0 {
		_ = f.log.fs.write(f.path(), os.O_CREATE, offset, records, false)
	}
}

// All implements vt.Filters.
func (f filterFile) All() iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		buffer := filterBuffers.Get().(*[]byte)
		defer filterBuffers.Put(buffer)
		data, err := f.log.fs.readInto(*buffer, f.path())
		if err != nil {
			return
		}
		*buffer = data
		for _, found := range records(data) {
			if found.kind == filterRecord && len(found.payload) >= filterPrefixSize &&
				!yield(int64(binary.LittleEndian.Uint64(found.payload)), found.payload[filterPrefixSize:]) {
				return
			}
		}
	}
}
