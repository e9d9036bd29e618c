package tabular

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheQuickWayToANumberGivesWhatThePatternDoes(t *testing.T) {
	piece := rapid.SampledFrom([]string{"0", "1", "7", "00", "50", "234", "000", ".", ",", "-", "+", "e", "E", "'", " ", "\u00a0", "−", ":"})
	rapid.Check(t, func(t *rapid.T) {
		for range 200 {
			text := strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "pieces"), "")
			for _, under := range []convention{decimalPoint, decimalComma} {
				if got, want := number(text, under), numberByPattern(text, under); got != want {
					t.Fatalf("%q under %d: got %q, want %q", text, under, got, want)
				}
			}
		}
	})
}

func TestTheQuickGuessGivesWhatTheWholeRuleDoes(t *testing.T) {
	piece := rapid.SampledFrom([]string{"0", "1", "7", "00", "50", "234", ".", ",", "-", "+", "e", " ", "2026-01-", "0001-02-", "31", "1234567890", "T08:05", "Z"})
	rapid.Check(t, func(t *rapid.T) {
		for range 200 {
			text := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), "")
			if got, want := guess(text), guessByRule(text); got != want {
				t.Fatalf("%q: got %v, want %v", text, got, want)
			}
		}
	})
}
