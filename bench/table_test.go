package main

import (
	"strings"
	"testing"
)

func TestTableComparesWithTheBetterPeerInTheRightDirection(t *testing.T) {
	results := table{
		{"cat", rate, outputGoal, figures{cmux: 72, tmux: 35, zellij: 48, bare: 80}},
		{"call", "ms", times(1.5, tmux), figures{cmux: 4, tmux: 2, zellij: 20}},
		{"alone", "ms", times(2, bare), figures{cmux: 1234.5}},
	}
	for _, want := range []string{
		"| cat | MB/s | 72 | 35 | 48 | 80 | 1.5x | 72: met |",
		"| call | ms | 4 | 2 | 20 |  | 0.5x | 3: missed |",
		"| alone | ms | 1234 |  |  |  |  |  |",
	} {
		if !strings.Contains(results.String(), want) {
			t.Errorf("%s is not in:\n%s", want, &results)
		}
	}
}

func TestPercentileIsTheNearestRank(t *testing.T) {
	samples := []float64{5, 1, 4, 2, 3}
	if median, worst := percentile(samples, 50), percentile(samples, 99); median != 3 || worst != 5 {
		t.Errorf("got %v and %v", median, worst)
	}
}
