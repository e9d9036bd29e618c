package datatype

import "bytes"

// Extent is how many digits the values of a Numeric or BigNum column have had so far.
type Extent struct {
	// Whole is the most before the point. After it, Needed is the most without trailing zeros, and
	// Shown the most with them.
	Whole, Needed, Shown int
}

// Measure takes in a vector's values.
func (e *Extent) Measure(v *Vector) {
	for row := range v.Null {
		whole, fraction, _ := bytes.Cut(v.At(row), []byte("."))
		e.Whole = max(e.Whole, len(bytes.TrimLeft(whole, "-0")))
		e.Shown = max(e.Shown, len(fraction))
		e.Needed = max(e.Needed, len(bytes.TrimRight(fraction, "0")))
	}
}

// Scale is that of a decimal of 128 bits which holds them all exactly, if there is one.
func (e *Extent) Scale() (scale int, fits bool) {
	scale = min(e.Shown, MaxDecimal128Digits-e.Whole)
	return scale, scale >= e.Needed
}
