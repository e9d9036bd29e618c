package trino

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

var layouts = map[string]datatype.Layout{
	"UNKNOWN": datatype.Nothing, "BOOLEAN": datatype.Bool, "BIGINT": datatype.Int64,
	"TINYINT": datatype.Int32, "SMALLINT": datatype.Int32, "INTEGER": datatype.Int32,
	"REAL": datatype.Float32, "DOUBLE": datatype.Float64, "VARBINARY": datatype.Blob,
	"DATE": datatype.Days, "TIME": datatype.Clock, "TIMESTAMP": datatype.LocalMicros, "TIMESTAMP WITH TIME ZONE": datatype.UTCMicros,
}

// picoseconds finds a type whose digits the library would drop unseen.
var picoseconds = regexp.MustCompile(`TIME(STAMP)?( WITH TIME ZONE)?\(1[012]\)`)

func columnOf(described *sql.ColumnType) (datatype.Column, error) {
	name, declared := described.Name(), described.DatabaseTypeName()
	precision, scale, _ := described.DecimalSize()
	if picoseconds.MatchString(fmt.Sprintf("%s(%d)", declared, precision)) {
		return datatype.Column{}, datatype.Inexact(name, "its times have picoseconds: cast it to a precision of 6, or to varchar")
	}
	if declared == "DECIMAL" {
		return datatype.DecimalColumn(name, int(precision), int(scale)), nil
	}
	layout, known := layouts[declared]
	if !known {
		layout = datatype.Text
	}
	return datatype.Column{Name: name, Layout: layout}, nil
}

func decode(column datatype.Column, v *datatype.Vector, value any) error {
	if column.Layout == datatype.Text && value != nil {
		return decodeText(v, value)
	}
	switch value := value.(type) {
	case nil:
		v.AppendNull(column.Layout)
	case bool:
		v.AppendInt(map[bool]int64{true: 1}[value])
	case int64:
		v.AppendInt(value)
	case float64:
		if column.Layout == datatype.Float32 {
			value = float64(float32(value))
		}
		v.AppendFloat(value)
	case []byte:
		v.AppendBytes(value)
	case time.Time:
		return decodeTime(column.Layout, v, value)
	default:
		if text, _ := value.(string); !column.AppendParsed(v, []byte(text)) {
			return fmt.Errorf("%v is not a %s", value, column.TypeName())
		}
	}
	return nil
}

// decodeText spells an array, a map or a row as JSON.
func decodeText(v *datatype.Vector, value any) error {
	switch value := value.(type) {
	case string:
		v.Bytes = append(v.Bytes, value...)
	case time.Time:
		v.Bytes = value.AppendFormat(v.Bytes, "15:04:05.999999999-07:00")
	case []byte:
		return errors.New("its type has no text: cast it to varbinary")
	default:
		spelled := bytes.NewBuffer(v.Bytes)
		encoder := json.NewEncoder(spelled)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(plain(value)); err != nil {
			return fmt.Errorf("%w: cast it to json", err)
		}
		v.Bytes = bytes.TrimSuffix(spelled.Bytes(), []byte("\n"))
	}
	v.EndBytes()
	return nil
}

// plain turns the rows within a value into objects.
func plain(value any) any {
	switch value := value.(type) {
	case client.Row:
		fields := make(map[string]any, value.Len())
		for i := range value.Len() {
			fields[value.Name(i)] = plain(value.Value(i))
		}
		return fields
	case []any:
		for i := range value {
			value[i] = plain(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = plain(value[key])
		}
	}
	return value
}

func decodeTime(layout datatype.Layout, v *datatype.Vector, at time.Time) error {
	if at.Nanosecond()%1000 != 0 {
		return fmt.Errorf("%s has nanoseconds: cast it to a precision of 6, or to varchar", at.Format("15:04:05.999999999"))
	}
	if shownTwice(at) {
		return fmt.Errorf("Trino sends %s in %s without its offset, and the clocks show it twice: select it AT TIME ZONE 'UTC'", //nolint:staticcheck // a name
			at.Format(time.DateTime), at.Location())
	}
	switch days, clock := datatype.SplitTimestamp(at.UnixMicro()); layout {
	case datatype.Days:
		v.AppendInt(days)
	case datatype.Clock:
		v.AppendInt(clock)
	default:
		v.AppendInt(at.UnixMicro())
	}
	return nil
}

// shownTwice reports whether another instant has the same reading in the same zone.
func shownTwice(at time.Time) bool {
	_, offset := at.Zone()
	for _, day := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, other := at.Add(day).Zone()
		if _, there := at.Add(time.Duration(offset-other) * time.Second).Zone(); other != offset && there == other {
			return true
		}
	}
	return false
}
