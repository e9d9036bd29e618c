package engine

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const maxObserved = 200

// judge compares a check's rows with what is expected of them. An answer that is not as expected
// is fault.CheckFailed; any other error means that there was nothing to compare.
func judge(expected *v1alpha1.Expectation, rows datatype.Rows) (observed string, err error) {
	if expected.Value == nil && expected.Range == nil {
		return judgeRows(expected, rows)
	}
	value, err := onlyValue(rows)
	if err != nil {
		return "", err
	}
	observed = fault.Cut(value.Text, maxObserved)
	if value.Null {
		observed = "NULL"
	}
	least, most, wanted, err := bounds(expected, value.Type)
	switch {
	case err != nil:
		return observed, err
	case !isOrdered(value), !least.Null && datatype.Compare(value, least) < 0, !most.Null && datatype.Compare(value, most) > 0:
		return observed, fault.CheckFailed.Errorf("the query gave %s, and %s was expected", observed, wanted)
	default:
		return observed, nil
	}
}

// isOrdered is false for a NULL, and for a float that is NaN or infinite.
func isOrdered(value datatype.Value) bool {
	return !value.Null && (value.Type != datatype.Decimal || !strings.ContainsAny(value.Text, "NI"))
}

// bounds returns the least and the most that pass, NULL where there is no bound, and words for them.
func bounds(expected *v1alpha1.Expectation, t datatype.Type) (least, most datatype.Value, wanted string, err error) {
	read := func(given *apiextensionsv1.JSON) datatype.Value {
		value := datatype.Value{Null: true}
		if given != nil && err == nil {
			value, err = expectedValue(t, given.Raw)
		}
		return value
	}
	if expected.Range != nil {
		least, most = read(expected.Range.Min), read(expected.Range.Max)
		switch {
		case least.Null:
			return least, most, "at most " + most.Text, err
		case most.Null:
			return least, most, "at least " + least.Text, err
		default:
			return least, most, "a value from " + least.Text + " to " + most.Text, err
		}
	}
	value, tolerance := read(expected.Value), read(expected.Tolerance)
	if tolerance.Null || err != nil || !t.IsNumber() {
		return value, value, value.Text, err
	}
	number := func(rat *big.Rat) datatype.Value {
		return datatype.Value{Type: datatype.BigDecimal, Text: rat.String()}
	}
	least, most = number(new(big.Rat).Sub(value.Rat(), tolerance.Rat())), number(new(big.Rat).Add(value.Rat(), tolerance.Rat()))
	return least, most, value.Text + " ± " + tolerance.Text, nil
}

// expectedValue reads what an author wrote as a value to compare with one of the given type.
func expectedValue(t datatype.Type, raw []byte) (datatype.Value, error) {
	read := t
	if t.IsNumber() {
		read = datatype.BigDecimal
	} else if t == datatype.Null {
		return datatype.Value{Type: t, Null: string(raw) == "null", Text: string(raw)}, nil
	}
	value, err := datatype.FromJSON(read, raw)
	if err != nil {
		return value, fault.CheckInvalid.Errorf("the query gives a %s, and what is expected cannot be compared with it: %w", t, err)
	}
	return value, nil
}

func onlyValue(rows datatype.Rows) (datatype.Value, error) {
	if width := len(rows.Columns()); width != 1 {
		return datatype.Value{}, fault.CheckInvalid.Errorf("a value or a range is compared with one column, and the query has %d", width)
	}
	row, err := onlyRow(rows, fault.CheckInvalid)
	if err != nil {
		return datatype.Value{}, err
	}
	return row[0], nil
}

// judgeRows compares a count of rows, or a set of them. It repeats none of the query's rows, since
// what it says is stored in Kubernetes.
func judgeRows(expected *v1alpha1.Expectation, rows datatype.Rows) (observed string, err error) {
	columns := rows.Columns()
	missing, err := rowKeys(expected.Rows, columns)
	if err != nil {
		return "", err
	}
	var count, matched int64
	row := make([]datatype.Value, len(columns))
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		count += int64(batch.Len)
		for at := 0; at < batch.Len && matched < int64(len(expected.Rows)); at++ {
			for i, column := range columns {
				row[i] = column.Value(&batch.Vectors[i], at)
			}
			if key := datatype.Key(row); missing[key] > 0 {
				missing[key]--
				matched++
			}
		}
		return nil
	})
	switch observed = strconv.FormatInt(count, 10) + " rows"; {
	case err != nil:
		return "", err
	case expected.RowCount != nil && count != *expected.RowCount:
		return observed, fault.CheckFailed.Errorf("the query gave %s, and %d were expected", observed, *expected.RowCount)
	case expected.RowCount == nil && (matched != count || matched != int64(len(expected.Rows))):
		return observed, fault.CheckFailed.Errorf("the query gave %s: %d of the %d that were expected, and %d others",
			observed, matched, len(expected.Rows), count-matched)
	default:
		return observed, nil
	}
}

// rowKeys counts how often each row is expected.
func rowKeys(rows []apiextensionsv1.JSON, columns []datatype.Column) (map[string]int, error) {
	keys := make(map[string]int, len(rows))
	values := make([]datatype.Value, len(columns))
	for _, row := range rows {
		var given []json.RawMessage
		if err := json.Unmarshal(row.Raw, &given); err != nil || len(given) != len(columns) {
			return nil, fault.CheckInvalid.Errorf("the query has %d columns, and the expected row %s does not", len(columns), row.Raw)
		}
		for i, column := range columns {
			var err error
			if values[i], err = expectedValue(column.Type(), given[i]); err != nil {
				return nil, err
			}
		}
		keys[datatype.Key(values)]++
	}
	return keys, nil
}
