package v1alpha1

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const maxQuantityText = 20

// Quantity reads a Kubernetes quantity. It is zero when the text is none.
func Quantity(text string) *resource.Quantity {
	// An exponent is refused unread: comparing 1e999999999 takes as long as writing it out.
	if len(text) <= maxQuantityText && !strings.ContainsAny(text, "eE") {
		if parsed, err := resource.ParseQuantity(text); err == nil {
			return &parsed
		}
	}
	return &resource.Quantity{}
}

// MemoryMb is the memory in whole MiB.
func (r Resources) MemoryMb() int { return int(Quantity(r.Memory).Value() >> 20) }

// Exceeds reports whether the CPU or the memory is above the limit's.
func (r Resources) Exceeds(limit Resources) bool {
	return Quantity(r.CPU).Cmp(*Quantity(limit.CPU)) > 0 || Quantity(r.Memory).Cmp(*Quantity(limit.Memory)) > 0
}

// Over fills in what the placement leaves out from another.
func (p Placement) Over(base Placement) Placement {
	return Placement{
		Executor:  cmp.Or(p.Executor, base.Executor),
		Resources: Resources{CPU: cmp.Or(p.Resources.CPU, base.Resources.CPU), Memory: cmp.Or(p.Resources.Memory, base.Resources.Memory)},
	}
}
