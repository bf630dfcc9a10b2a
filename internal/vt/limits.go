package vt

// The largest screen. Sizes are clamped to 1..Max.
const (
	MaxCols = 1024
	MaxRows = 512
)

// What output can make a terminal hold. Anything longer is dropped.
const (
	maxParams         = 32
	maxParamValue     = 1<<16 - 1
	maxRepeat         = 2 * MaxCols // REP
	maxStringBytes    = 64 << 10    // OSC, DCS and APC
	maxClipboard      = 4 << 20     // OSC 52, as sent
	maxTitleBytes     = 1024
	maxTitleStack     = 16
	maxKeyStack       = 16
	maxClusterBytes   = 64
	maxLinkBytes      = 2083
	maxRowLinkBytes   = 16 << 10 // stored with one row
	maxCachedClusters = 512

	// History is also bounded in bytes, far above what text needs.
	historyBytesPerRow = 4 << 10
	minHistoryBytes    = 16 << 20
)

const (
	// A page is sealed when it reaches either size.
	pageBytes = 32 << 10
	pageRows  = 1024

	// maxRawPages is how many of the newest pages may wait to be compressed.
	maxRawPages = 512

	// maxDecodedBytes is above the largest possible tail.
	maxDecodedBytes = 64 << 20

	// rewrapSpan is how many stored rows of an enormous line are rewrapped together.
	rewrapSpan = 128

	// maxPromptLines is the most lines of prompt and input that a shell is trusted to redraw.
	maxPromptLines = 8
)
