package result

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// maxPadding keeps one long value from widening every line. No value is ever cut.
const maxPadding = 60

// writeTable lines the rows up for a person. The first batch decides the widths, so that any number
// of rows can stream.
func writeTable(w *bufio.Writer, rows datatype.Rows) error {
	t := table{w: w, columns: rows.Columns()}
	if len(t.columns) == 0 {
		return nil
	}
	count := 0
	err := datatype.Each(rows, func(batch *datatype.Batch) error {
		count += batch.Len
		return t.write(t.cells(batch))
	})
	if err == nil && count == 0 {
		err = t.write(nil)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "(%s)\n", CountRows(int64(count)))
	return err
}

type table struct {
	w       *bufio.Writer
	columns []datatype.Column
	widths  []int
}

func (t *table) cells(batch *datatype.Batch) [][]string {
	lines := make([][]string, batch.Len)
	var text []byte
	for row := range lines {
		lines[row] = make([]string, len(t.columns))
		for i, column := range t.columns {
			lines[row][i] = "NULL"
			if v := &batch.Vectors[i]; !v.Null[row] {
				text = column.AppendText(text[:0], v, row)
				lines[row][i] = Printable(string(text))
			}
		}
	}
	return lines
}

func (t *table) write(lines [][]string) error {
	if t.widths == nil {
		lines = append(t.header(lines), lines...)
	}
	var line strings.Builder
	for _, cells := range lines {
		for i, cell := range cells {
			padding := strings.Repeat(" ", max(t.widths[i]-uniseg.StringWidth(cell), 0))
			before, after := "", padding
			if t.columns[i].Type().IsNumber() {
				before, after = padding, ""
			}
			if i == len(cells)-1 {
				line.WriteString(before + cell + "\n")
			} else {
				line.WriteString(before + cell + after + "  ")
			}
		}
	}
	_, err := t.w.WriteString(line.String())
	return err
}

// header settles the widths, and returns the names and the rule below them.
func (t *table) header(lines [][]string) [][]string {
	var names, rule []string
	for i, column := range t.columns {
		name := Printable(column.Name)
		width := uniseg.StringWidth(name)
		for _, cells := range lines {
			width = max(width, min(uniseg.StringWidth(cells[i]), maxPadding))
		}
		t.widths, names, rule = append(t.widths, width), append(names, name), append(rule, strings.Repeat("─", width))
	}
	return [][]string{names, rule}
}

// Printable spells out the characters that a terminal would obey or that would break a line, so
// that text from a database stays text.
func Printable(text string) string {
	obeyed := func(r rune) bool {
		return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	}
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var spelled strings.Builder
	for _, r := range text {
		if obeyed(r) {
			spelled.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

// CountRows spells a number of rows, such as "1 row" or "12,500 rows".
func CountRows(count int64) string {
	if count == 1 {
		return "1 row"
	}
	digits := strconv.FormatInt(count, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits + " rows"
}
