package lifecycle

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
)

func TestAReviewThatIsSlowOrBreaksHoldsNoPassUp(t *testing.T) {
	g := NewWithT(t)
	woken, finish := make(chan bool, 3), make(chan bool)
	r := &reviews{wake: func() { woken <- true }, running: map[types.UID]*runningReview{}}
	slow := func() []string { <-finish; return []string{"1 part changed."} }

	g.Expect(r.of(t.Context(), "slow", nil, slow)).To(BeNil())
	r.sweep()
	g.Expect(r.of(t.Context(), "slow", nil, slow)).To(BeNil())
	close(finish)
	<-woken
	g.Expect(r.of(t.Context(), "slow", nil, slow)).To(ConsistOf("1 part changed."))

	broken := func() []string { panic("unforeseen") }
	r.of(t.Context(), "broken", nil, broken)
	<-woken
	g.Expect(r.of(t.Context(), "broken", nil, broken)).To(ConsistOf(reviewFailed))

	r.sweep()
	r.sweep()
	g.Expect(r.running).To(BeEmpty())
}
