package tabular

import (
	"bufio"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// text is a file's characters, as UTF-8.
type text struct {
	*bufio.Reader
	// converted is true if the file has another encoding. Its decoder gives U+FFFD for what it cannot read.
	converted bool
}

// decode leaves UTF-8 as it is, so that bytes which are not can be refused rather than replaced.
func decode(raw io.Reader, name string) text {
	var decoder transform.Transformer = transform.Nop
	if encoding, unnamed := htmlindex.Get(name); unnamed == nil && encoding != unicode.UTF8 {
		decoder = encoding.NewDecoder()
	}
	start := bufio.NewReader(raw)
	first, _ := start.Peek(1) // A failure comes again at the next read.
	utf16 := len(first) == 1 && first[0] >= 0xfe
	return text{bufio.NewReaderSize(transform.NewReader(start, unicode.BOMOverride(decoder)), sampleBytes), utf16 || decoder != transform.Nop}
}

// check refuses a row that is not what the file has there.
func (t text) check(row string, line int) error {
	switch {
	case !utf8.ValidString(row):
		return notUTF8(line)
	case t.converted && strings.ContainsRune(row, utf8.RuneError):
		return fault.FileMalformed.Errorf("line %d has bytes that are no character in the file's encoding: correct csv.encoding, or save the file as UTF-8", line)
	default:
		return nil
	}
}

func notUTF8(line int) error {
	return fault.FileMalformed.Errorf("line %d is not UTF-8: save the file as UTF-8, or set csv.encoding, such as windows-1252", line)
}
