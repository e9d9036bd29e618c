package postgres

import "testing"

func TestAnOlderServerIsAskedOnlyForNumericsThatItCanDeclare(t *testing.T) {
	for native, want := range map[string]string{
		"{1700,133121}": "{1700,-1}",     // numeric(2,-3)
		"{1231,131081}": "{1231,-1}",     // numeric(2,5)[]
		"{1700,131078}": "{1700,131078}", // numeric(2,2)
		"{1043,14}":     "{1043,14}",     // varchar(10)
	} {
		if old, recent := nativeFor(14, native), nativeFor(15, native); old != want || recent != native {
			t.Errorf("%s becomes %s on 14, and %s on 15", native, old, recent)
		}
	}
}
