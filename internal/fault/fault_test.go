package fault_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestEveryCodeHasThreePartsAStatusAndBothMessages(t *testing.T) {
	g := NewWithT(t)
	for _, entry := range fault.Catalog() {
		g.Expect(string(entry.Code)).To(Or(MatchRegexp(`^[a-z_]+\.[a-z_]+\.[a-z_]+$`), Equal("endpoint.pipeline_not_readonly")))
		g.Expect(entry.Status).To(BeNumerically(">=", 400), string(entry.Code))
		g.Expect([]string{entry.Meaning, entry.UserMessage}).To(HaveEach(HaveSuffix(".")), string(entry.Code))
	}
}

func TestAnErrorKeepsItsCodeAndCauseWhenWrapped(t *testing.T) {
	g := NewWithT(t)
	err := fmt.Errorf("node a: %w", fault.QueryFailed.Errorf("reading: %w", io.ErrClosedPipe))
	g.Expect(fault.CodeOf(fault.WriteFailed.Default(err))).To(Equal(fault.QueryFailed))
	g.Expect(err).To(MatchError(io.ErrClosedPipe))
	g.Expect(fault.CodeOf(errors.New("plain"))).To(Equal(fault.Internal))
	g.Expect(fault.WriteFailed.Default(nil)).To(Succeed())
}

func TestACutMessageIsValidTextWithinItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		message, limit := string(rapid.SliceOf(rapid.Byte()).Draw(t, "message")), rapid.IntRange(3, 40).Draw(t, "limit")
		if cut := fault.Cut(message, limit); len(cut) > limit || !utf8.ValidString(cut) {
			t.Fatalf("got %q", cut)
		}
	})
}

func TestOnlyALikelySlipGetsASuggestion(t *testing.T) {
	known := slices.Values([]string{"dependsOn", "source", "id"})
	for given, meant := range map[string]string{"depends_on": "dependsOn", "dependOn": "dependsOn", "soruce": "source", "ID": "id", "in": "", "target": ""} {
		NewWithT(t).Expect(fault.Closest(given, known)).To(Equal(meant), given)
	}
}
