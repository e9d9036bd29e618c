package tabular

import (
	"bufio"
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// sampleRows is how many rows tell a file's layout.
const sampleRows = 100

// layout is a way to read a CSV file, and how well the file's start bears it out.
type layout struct {
	delimiter byte
	// assumed is true if nothing tells the delimiter, because the file has one column.
	assumed    bool
	headerLine int
	// titles are the rows above the header. width is the header's, which so many rows share.
	titles, width, agreeing int
	// prose is true if a space follows each of the header's delimiters, as in Doe, John.
	prose bool
}

// Excel reads a first line such as sep=; as naming the delimiter.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([ !#-~\t])"?[\r\n]`)

// findLayout takes the delimiter under which most rows are as wide as the header. If there is none,
// the file has one column.
func findLayout(sample []byte, delimiter string, headerLine int) (layout, error) {
	first := max(headerLine, 1)
	if named := sepLine.FindSubmatch(sample); named != nil {
		delimiter, first = cmp.Or(delimiter, string(named[1])), max(first, 2)
	}
	var layouts []layout
	for _, candidate := range []byte(cmp.Or(delimiter, ",;\t|")) {
		if l := tryLayout(sample, candidate, first, headerLine == 0); l.likely(first) {
			layouts = append(layouts, l)
		}
	}
	better := func(a, b layout) int { return cmp.Or(b.agreeing-a.agreeing, b.width-a.width) }
	slices.SortStableFunc(layouts, better)
	switch {
	case len(layouts) == 0:
		return layout{delimiter: cmp.Or(delimiter, ",")[0], assumed: delimiter == "", headerLine: first}, nil
	case len(layouts) > 1 && better(layouts[0], layouts[1]) == 0:
		return layout{}, fault.FileAmbiguous.Errorf("its fields could be separated by %q or by %q: set csv.delimiter", layouts[0].delimiter, layouts[1].delimiter)
	case delimiter == "" && layouts[0].prose && layouts[0].titles > 0 && layouts[0].headerLine == first+layouts[0].titles:
		return layout{}, fault.FileAmbiguous.Errorf("line %d could be a title, or the name of one column whose values have a %q: "+
			"set csv.headerLine to %d if it is a title, and otherwise csv.delimiter to a character that no value has", first, layouts[0].delimiter, layouts[0].headerLine)
	default:
		return layouts[0], nil
	}
}

// likely tells a table below titles from a single column in which some value has the delimiter: the
// table is the longer, or an empty row sets it apart.
func (l layout) likely(first int) bool {
	return l.width > 1 && (l.agreeing > l.titles || l.headerLine > first+l.titles)
}

// tryLayout looks for the header from the first line on. A title is a row with only its first field filled.
func tryLayout(sample []byte, delimiter byte, first int, passTitles bool) layout {
	s := &splitter{text: text{Reader: bufio.NewReader(bytes.NewReader(sample))}, delimiter: delimiter}
	s.skipTo(first)
	l := layout{delimiter: delimiter}
	for l.titles+l.agreeing < sampleRows {
		fields, width, err := s.split()
		switch {
		case err != nil:
			return l
		case len(fields) == 0:
		case l.headerLine == 0 && len(fields) == 1 && passTitles:
			l.titles++
		case l.headerLine == 0:
			l.headerLine, l.width, l.agreeing = s.start, width, 1
			l.prose = !slices.ContainsFunc(s.bounds[:width-1], func(b bound) bool { return !bytes.HasPrefix(s.row[b.end+1:], []byte(" ")) })
		case width == l.width:
			l.agreeing++
		}
	}
	return l
}

// skipTo passes over the lines before that one, whatever they hold.
func (s *splitter) skipTo(line int) {
	for s.ended+1 < line {
		c, err := s.text.ReadByte()
		if err != nil {
			return
		}
		if c == '\r' {
			s.skip('\n')
		}
		if c == '\r' || c == '\n' {
			s.ended++
		}
	}
}
