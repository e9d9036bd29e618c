package validate

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/tabular"
)

const maxLakeColumns, maxPartitions, maxLocation = 500, 8, 900

var (
	lakeTableName = regexp.MustCompile(`^([a-z_][a-z0-9_]{0,62}\.)?[a-z_][a-z0-9_]{0,62}$`)
	// DuckDB has these schemas and catalogs of itself.
	reservedSchemas = []string{"information_schema", "pg_catalog", "memory", "system", "temp"}
)

func (v *validator) lakeTable(object *v1alpha1.LakeTable) {
	spec := &object.Spec
	if len(validation.IsDNS1123Subdomain(object.Name)) > 0 {
		v.refuse(fault.NameInvalid, "metadata.name", "a LakeTable's name has lowercase letters, digits, hyphens and dots")
	}
	v.lakeTableName("spec.table", object.Table())
	v.prose("spec", "", spec.Description)
	if v.datasourceName("spec.datasource", spec.Datasource) {
		if datasource, found := v.catalog.Datasource(spec.Datasource); !found {
			v.report(true, fault.UnknownDatasource, "spec.datasource", "there is no Datasource named %q", spec.Datasource)
		} else if datasource.Dialect != v1alpha1.Lake {
			v.report(true, fault.LakeTableInvalid, "spec.datasource", "%s is %s, not a lake", spec.Datasource, datasource.Dialect)
		}
	}
	oneOf(v, fault.LakeTableInvalid, "spec.format", spec.Format, v1alpha1.FormatParquet, v1alpha1.FormatCSV, v1alpha1.FormatJSONLines, v1alpha1.FormatIceberg)
	// A location that is refused is not repeated: it may be a URL with a key in it.
	if !fs.ValidPath(spec.Location) || len(spec.Location) > maxLocation || strings.ContainsAny(spec.Location, "\x00*") {
		v.refuse(fault.LakeTableInvalid, "spec.location", "give a file or a folder relative to the lake, such as sales/orders, with no scheme, no .., no * and no / at either end")
	}
	if spec.Feed && spec.Format == v1alpha1.FormatIceberg {
		v.refuse(fault.LakeTableInvalid, "spec.feed", "a feed's deliveries are parquet, csv or jsonl")
	}
	v.lakeColumns(spec.Columns)
	v.partitions(spec)
	v.csvOptions(spec)
}

func (v *validator) lakeTableName(path, name string) {
	switch schema, _, _ := strings.Cut(name, "."); {
	case !lakeTableName.MatchString(name):
		v.refuse(fault.LakeTableInvalid, path, "%q is not a table's name, such as orders or sales.orders, of lowercase letters, digits and underscores", name)
	case slices.Contains([]string{v1alpha1.LakeCatalog, v1alpha1.DeliveryRows, v1alpha1.DeliveryFiles}, name), schema != name && slices.Contains(reservedSchemas, schema):
		v.refuse(fault.ReservedIdentifier, path, "%q is reserved; choose another name", schema)
	}
}

func (v *validator) lakeColumns(columns []v1alpha1.LakeColumn) {
	if len(columns) > maxLakeColumns {
		v.refuse(fault.LakeTableInvalid, "spec.columns", "there are %d columns; the most is %d", len(columns), maxLakeColumns)
		return
	}
	seen := map[string]bool{}
	for i, column := range columns {
		path, folded := item("spec.columns", i), strings.ToLower(column.Name)
		if seen[folded] || folded == "" || folded != strings.TrimSpace(folded) || strings.ContainsRune(folded, 0) {
			v.refuse(fault.LakeTableInvalid, path+".name", "give each column a name of its own, with no spaces around it")
		}
		seen[folded] = true
		t := datatype.Type(column.Type)
		switch decimal := t == datatype.Decimal || t == datatype.BigDecimal; {
		case !oneOf(v, fault.LakeTableInvalid, path+".type", t, datatype.InputTypes...):
		case column.Precision == 0 && column.Scale == 0 && t != datatype.BigDecimal:
		case !decimal:
			v.refuse(fault.LakeTableInvalid, path+".precision", "only a decimal has a precision and a scale")
		case column.Precision < 1 || column.Precision > datatype.MaxDecimal128Digits || column.Scale < 0 || column.Scale > column.Precision:
			v.refuse(fault.LakeTableInvalid, path+".precision", "give a precision from 1 to %d, and a scale from 0 to that", datatype.MaxDecimal128Digits)
		}
	}
}

func (v *validator) partitions(spec *v1alpha1.LakeTableSpec) {
	written := !spec.Feed && (spec.Format == v1alpha1.FormatParquet || spec.Format == v1alpha1.FormatIceberg)
	if len(spec.PartitionBy) > maxPartitions || len(spec.PartitionBy) > 0 && !written {
		v.refuse(fault.LakeTableInvalid, "spec.partitionBy", "it has up to %d entries, for a parquet or iceberg table that is written; folders such as day=2026-01-31 are read without it", maxPartitions)
		return
	}
	for i, entry := range spec.PartitionBy {
		transform, column := v1alpha1.SplitPartition(entry)
		timed := spec.Format == v1alpha1.FormatIceberg && slices.Contains([]string{"year", "month", "day", "hour"}, transform)
		if column == "" || column != entry && !timed || slices.Index(spec.PartitionBy, entry) < i {
			v.refuse(fault.LakeTableInvalid, item("spec.partitionBy", i), "give a column once, or for iceberg year(c), month(c), day(c) or hour(c)")
		}
	}
}

func (v *validator) csvOptions(spec *v1alpha1.LakeTableSpec) {
	options := spec.CSV
	if options.DateOrder != "" {
		oneOf(v, fault.LakeTableInvalid, "spec.csv.dateOrder", options.DateOrder, v1alpha1.DayFirst, v1alpha1.MonthFirst)
	}
	if options.Decimal != "" && options.Decimal != "." && options.Decimal != "," {
		v.refuse(fault.LakeTableInvalid, "spec.csv.decimal", `%q is not "." or ","`, options.Decimal)
	}
	v.within(fault.LakeTableInvalid, "spec.csv.headerLine", options.HeaderLine, 1, 1000)
	if err := tabular.Check(options); err != nil {
		v.refuse(fault.LakeTableInvalid, "spec.csv", "%v", err)
	}
}

// LakeTableConflict reports another LakeTable that gives the same name in the same lake. Neither can then be used.
func LakeTableConflict(object *v1alpha1.LakeTable, all []v1alpha1.LakeTable) fault.Problems {
	var problems fault.Problems
	for i := range all {
		if other := &all[i]; other.Name != object.Name && other.Spec.Datasource == object.Spec.Datasource && other.Table() == object.Table() {
			problems.Add(fault.LakeTableConflict, "spec.table", "the LakeTable %s is also the table %s of %s", other.Name, other.Table(), other.Spec.Datasource)
			problems[0].Dependent = true
			break
		}
	}
	return problems
}
