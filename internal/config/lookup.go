package config

import (
	"fmt"
	"strings"
)

// lookup finds the field for a key, which may go on to name an entry of a map.
func (s *Settings) lookup(key string) (f field, entry string, err error) {
	fields := s.fields()
	for _, f := range fields {
		if key == f.Key {
			return f, "", nil
		}
		if entry, ok := strings.CutPrefix(key, f.Key+"."); ok && entry != "" && f.Type == TypeMap {
			return f, entry, nil
		}
	}
	if near := nearestKey(key, fields); near != "" {
		return field{}, "", fmt.Errorf("%q is not a setting; did you mean %s?", key, near)
	}
	return field{}, "", fmt.Errorf(`%.80q is not a setting; "cmux config list" shows them all`, key)
}

// nearestKey returns the key or section of ours that key misspells or
// misplaces. Anything further off may be the macOS app's, and gives "".
func nearestKey(key string, fields []field) string {
	section, name := splitKey(key)
	for _, f := range fields {
		ourSection, ourName := splitKey(f.Key)
		// A name such as "theme" or "fontSize" may mean something else in another section.
		distinctive := ourName != strings.ToLower(ourName)
		switch {
		case isTypo(name, ourName) && (isTypo(section, ourSection) || section == "" && distinctive):
			return f.Key
		case name == ourName && (section == "" || distinctive && ourSection != "gui"):
			return f.Key
		case section == "" && name != ourSection && isTypo(name, ourSection):
			return ourSection
		}
	}
	return ""
}

func splitKey(key string) (section, name string) {
	i := strings.LastIndexByte(key, '.')
	return key[:max(i, 0)], key[i+1:]
}

// isTypo ignores case and word separators, and allows a slip for every four
// letters of want, up to two.
func isTypo(got, want string) bool {
	got = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(got))
	return withinEdits(got, strings.ToLower(want), min(len(want)/4, 2))
}

// withinEdits counts a swap of neighbours as one edit.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || edits == 0 {
		return max(len(a), len(b)) <= edits
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) ||
		withinEdits(a[1:], b[1:], edits-1) || swapped && withinEdits(a[2:], b[2:], edits-1)
}
