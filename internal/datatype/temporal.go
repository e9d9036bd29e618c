package datatype

// ParseTemporal reads a DATE as the layout Days holds it, a TIME as Clock does, and a TIMESTAMP as UTCMicros does.
func ParseTemporal(t Type, text string) (int64, error) {
	if t == Time {
		return ParseClock(text)
	}
	return ParseInstant(text, t)
}
