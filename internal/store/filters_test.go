package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cmux/internal/vt"
)

func matches(t *testing.T, terminal *vt.Terminal, query string) []vt.Match {
	return slices.Collect(terminal.Snapshot().Search(t.Context(), query))
}

// withoutFilters returns the same rows in pages that can only be scanned.
func withoutFilters(pages []*vt.Page, tail *vt.Lines) *vt.Terminal {
	pages = slices.Clone(pages)
	for i, page := range pages {
		pages[i] = vt.SavedPage(page.PageInfo, page.Bytes, nil)
	}
	return vt.Restore(testCols, testRows, longHistory, pages, tail)
}

// mixedWords returns words that repeat and words that do not, on lines of any length.
func mixedWords(chance *rand.Rand, size int) string {
	letters := []rune("abcdefgXYZ019-_.привЕТéÉßẞİKΣς字ぁ🙂")
	newWord := func() string {
		word := make([]rune, 1+chance.IntN(8))
		for i := range word {
			word[i] = letters[chance.IntN(len(letters))]
		}
		return string(word)
	}
	words := []string{"ghp_" + canary, newWord(), newWord(), newWord()}
	words = words[min(chance.IntN(4), 1):]
	var text strings.Builder
	for wordsPerLine := 1 << chance.IntN(12); text.Len() < size; {
		text.WriteString(words[chance.IntN(len(words))] + " " + newWord() + " ")
		if chance.IntN(wordsPerLine) == 0 {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// queriesFor returns pieces of the text in several cases, half of them across the end of a page.
func queriesFor(t *testing.T, chance *rand.Rand, pages []*vt.Page) (queries []string) {
	var text []rune
	var ends []int
	for _, page := range pages {
		_, plain := readPage(page, nil)
		text = append(text, bytes.Runes(plain)...)
		ends = append(ends, len(text))
	}
	if len(ends) < 3 {
		t.Fatalf("there are only %d pages", len(ends))
	}
	for i := range 16 {
		size := 1 + chance.IntN(14)
		at := ends[chance.IntN(len(ends)-1)] - chance.IntN(size+1)
		if i%2 == 0 {
			at = chance.IntN(len(text) - size)
		}
		query := string(text[at : at+size])
		queries = append(queries, []string{query, strings.ToLower(query), strings.ToLower(query), strings.ToUpper(query)}[chance.IntN(4)])
	}
	return append(queries, "ghp_"+canary[:5], "ghp_***")
}

// places lists where the newest matches are, and the oldest.
func places(t *testing.T, terminal *vt.Terminal, query string) (found []vt.Position) {
	snapshot := terminal.Snapshot()
	oldest, _ := snapshot.Find(t.Context(), query, vt.Position{Row: -1}, false)
	found = append(found, oldest.From, oldest.To)
	for match := range snapshot.Search(t.Context(), query) {
		if found = append(found, match.From, match.To); len(found) > 1000 {
			break
		}
	}
	return found
}

func TestFiltersNeverHideAMatch(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		chance, disk := rand.New(rand.NewPCG(seed, 0)), newFakeDisk()
		s, _ := start(t, disk, nil)
		live, unsaved := vt.New(testCols, testRows, longHistory), vt.New(testCols, testRows, longHistory)
		for range 8 {
			text := mixedWords(chance, 5000+chance.IntN(20_000))
			printText(live, text)
			printText(unsaved, text)
			must(t, s.Log(surfaceID(1)).Save(live.Snapshot()))
		}
		for _, path := range slices.Sorted(slices.Values(pathsWith(disk, filtersSuffix))) {
			switch seed % 5 {
			case 0:
				disk.damage(path, func(data []byte) []byte { return data[:chance.IntN(len(data))] })
			case 1:
				disk.damage(path, func(data []byte) []byte { clear(data[chance.IntN(len(data)):]); return data })
			}
		}
		pages, tail, err := s.Scrollback("", surfaceID(1))
		must(t, err)
		restored, scanned := vt.Restore(testCols, testRows, longHistory, pages, tail), withoutFilters(pages, tail)
		for _, query := range queriesFor(t, chance, unsaved.Snapshot().Pages()) {
			if !slices.Equal(places(t, live, query), places(t, unsaved, query)) {
				t.Errorf("seed %d: saving changes where %q is found", seed, query)
			}
			if !slices.Equal(places(t, restored, query), places(t, scanned, query)) {
				t.Errorf("seed %d: filters change where %q is found after a restore", seed, query)
			}
		}
	}
}

// segmentReads counts how often a page is read.
type segmentReads struct {
	FS
	count int
}

func (r *segmentReads) OpenFile(path string, flag int) (File, error) {
	r.count += strings.Count(path, segmentSuffix)
	return r.FS.OpenFile(path, flag)
}

func TestSearchReadsOnlyThePagesThatMayMatch(t *testing.T) {
	t.Parallel()
	disk := &segmentReads{FS: newFakeDisk()}
	s, err := Open("/", disk)
	must(t, err)
	log, live := s.Log(surfaceID(1)), vt.New(testCols, testRows, longHistory)
	printText(live, "A Needle в стоге\n")
	for n := range 20 {
		printLines(live, 500*n, 500)
		must(t, log.Save(live.Snapshot()))
	}
	pages, tail, err := s.Scrollback("", surfaceID(1))
	must(t, err)
	for _, terminal := range []*vt.Terminal{live, vt.Restore(testCols, testRows, longHistory, pages, tail)} {
		disk.count = 0
		// One read finds the match, and one decodes its page.
		if found := matches(t, terminal, "needle в стоге"); len(found) != 1 || disk.count > 2 {
			t.Errorf("%d matches took %d reads of %d pages", len(found), disk.count, len(pages))
		}
	}
}

func TestFiltersAreTheSameWhateverTheCredential(t *testing.T) {
	t.Parallel()
	saved := map[string]bool{}
	for _, secret := range []string{canary, strings.ToUpper(canary[1:]) + "7"} {
		disk := newFakeDisk()
		s, _ := start(t, disk, nil)
		terminal := vt.New(testCols, testRows, longHistory)
		printText(terminal, strings.Repeat(fmt.Sprintf("ghp_%s ", secret), 5000))
		must(t, s.Log(surfaceID(1)).Save(terminal.Snapshot()))
		saved[string(disk.contents("/")[pathsWith(disk, filtersSuffix)[0]])] = true
	}
	if len(saved) != 1 {
		t.Error("the filters tell two credentials apart")
	}
}
