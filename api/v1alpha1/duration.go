package v1alpha1

import "time"

// Duration is a length of time in hours, minutes, seconds and milliseconds, such as 90s or 1h30m.
type Duration string

// Parse reads the duration.
func (d Duration) Parse() (time.Duration, error) { return time.ParseDuration(string(d)) }

// Or returns the duration, or fallback when it is not set. It is for validated documents.
func (d Duration) Or(fallback time.Duration) time.Duration {
	if parsed, err := d.Parse(); err == nil {
		return parsed
	}
	return fallback
}
