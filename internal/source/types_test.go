package source_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// typeCase is a value of a declared type, and what a caller sees of it.
type typeCase struct{ declared, literal, seenType, seen string }

var postgresTypes = []typeCase{
	{"bool", "true", "BOOLEAN", "true"},
	{"int2", "-32768", "INTEGER", "-32768"},
	{"int4", "2147483647", "INTEGER", "2147483647"},
	{"int8", "-9223372036854775808", "BIGINTEGER", "-9223372036854775808"},
	{"float4", "0.1", "DECIMAL", "0.1"},
	{"float4", "'NaN'", "DECIMAL", "NaN"},
	{"float8", "'-0'", "DECIMAL", "-0"},
	{"float8", "'5e-324'", "DECIMAL", "5e-324"},
	{"numeric", "'-0.000000000000000000000000000000000000000000000120'", "BIGDECIMAL", "-0.000000000000000000000000000000000000000000000120"},
	{"numeric(15,2)", "-9999999999999.99", "DECIMAL(15,2)", "-9999999999999.99"},
	{"numeric(18,18)", "0.000000000000000001", "BIGDECIMAL(18,18)", "0.000000000000000001"},
	{"numeric(38,1)", "-9999999999999999999999999999999999999.9", "BIGDECIMAL(38,1)", "-9999999999999999999999999999999999999.9"},
	{"numeric(50,3)", "1e40", "BIGDECIMAL(50,3)", "10000000000000000000000000000000000000000.000"},
	{"numeric(2,-3)", "45000", "DECIMAL(5,0)", "45000"},
	{"numeric(2,5)", "0.00045", "DECIMAL(5,5)", "0.00045"},
	{"price", "1.5", "DECIMAL(6,2)", "1.50"},
	{"bytea", `'\x00ff5c0a'`, "BINARY", "AP9cCg=="},
	{"date", "'4713-01-01 BC'", "DATE", "-4712-01-01"},
	{"timestamp", "'4714-11-24 BC'", "TIMESTAMP", "-4713-11-24T00:00:00.000000Z"},
	{"date", "'0001-12-31 BC'", "DATE", "0000-12-31"},
	{"date", "'5874897-12-31'", "DATE", "5874897-12-31"},
	{"date", "'-infinity'", "DATE", "-infinity"},
	{"time", "'24:00'", "TIME", "24:00:00.000000"},
	{"timestamp", "'2027-03-28 02:30:00.000001'", "TIMESTAMP", "2027-03-28T02:30:00.000001Z"},
	{"timestamp", "'infinity'", "TIMESTAMP", "infinity"},
	{"timestamptz", "'0044-03-15 12:00+02 BC'", "TIMESTAMP", "-0043-03-15T10:00:00.000000Z"},
	{"timestamptz", "'-infinity'", "TIMESTAMP", "-infinity"},
	{"bpchar(4)", "'é'", "STRING", "é   "},
	{"text", `E'\\.\r\n\t😀'`, "STRING", "\\.\r\n\t😀"},
	{"interval", "'1 year -2 days 3.5 seconds'", "STRING", "1 year -2 days +00:00:03.5"},
	{"tstzrange", "'[2026-01-02 00:00+01,)'", "STRING", `["2026-01-01 23:00:00+00",)`},
	{"tstzmultirange", "'{[2026-01-02 00:00+01,)}'", "STRING", `{["2026-01-01 23:00:00+00",)}`},
	{"money", "1234.5", "STRING", "$1,234.50"},
}

// postgresTexts are the types that are seen as the very text that they are given.
var postgresTexts = map[string]string{
	"varchar(3)": "a b", "name": "a name", `"char"`: "c", "json": `{"b":  1, "a": 1e400}`, "jsonb": `{"a": 9007199254740993}`, "jsonpath": `$."a"[*]`,
	"xml": "<a>b</a>", "uuid": "f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f", "timetz": "08:05:00+05:45", "bit(3)": "101", "varbit": "10",
	"inet": "192.0.2.1/24", "cidr": "2001:db8::/32", "macaddr": "08:00:2b:01:02:03", "macaddr8": "08:00:2b:01:02:03:04:05",
	"point": "(0.30000000000000004,2)", "line": "{1,2,3}", "lseg": "[(1,2),(3,4)]", "box": "(3,4),(1,2)", "path": "[(1,2),(3,4)]",
	"polygon": "((1,2),(3,4),(5,0))", "circle": "<(1,2),3>", "tsvector": "'a':1 'b':2", "tsquery": "'a' & 'b'",
	"int4range": "[1,3)", "int8range": "empty", "numrange": "(1.5,2.50]", "daterange": "[2026-01-02,2026-02-01)", "tsrange": `["2026-01-02 03:04:05",)`,
	"int4multirange": "{[1,3)}", "int8multirange": "{}", "nummultirange": "{[1.5,2)}", "datemultirange": "{[2026-01-02,)}", "tsmultirange": "{(,)}",
	"oid": "4294967295", "xid": "7", "xid8": "18446744073709551615", "cid": "3", "tid": "(1,2)", "pg_lsn": "16/B374D848",
	"pg_snapshot": "10:20:14", "txid_snapshot": "10:20:", "refcursor": "c", "aclitem": "=r/postgres", "int2vector": "1 2", "oidvector": "3 4",
	"regclass": "pg_class", "regcollation": `"C"`, "regconfig": "english", "regdictionary": "simple", "regnamespace": "public", "regoper": "||/",
	"regoperator": "+(integer,integer)", "regproc": "now", "regprocedure": "abs(integer)", "regrole": "postgres", "regtype": "integer",
	"int4[]": "{{1,NULL},{3,4}}", "text[]": `{NULL,"NULL"}`, "bytea[]": `{"\\x00ff"}`, "date[]": "{2026-01-02}", "size": "xl", "pair": `(1,"a b")`,
}

var mysqlTypes = []typeCase{
	{"tinyint(1)", "-128", "INTEGER", "-128"},
	{"tinyint unsigned", "255", "INTEGER", "255"},
	{"smallint", "-32768", "INTEGER", "-32768"},
	{"smallint unsigned", "65535", "INTEGER", "65535"},
	{"mediumint", "-8388608", "INTEGER", "-8388608"},
	{"mediumint unsigned", "16777215", "INTEGER", "16777215"},
	{"int", "-2147483648", "INTEGER", "-2147483648"},
	{"int unsigned", "4294967295", "BIGINTEGER", "4294967295"},
	{"bigint", "-9223372036854775808", "BIGINTEGER", "-9223372036854775808"},
	{"bigint unsigned", "18446744073709551615", "BIGINTEGER", "18446744073709551615"},
	{"year", "2155", "INTEGER", "2155"},
	{"float", "16777215", "DECIMAL", "16777215"},
	{"float", "3.4028234e38", "DECIMAL", "3.4028235e+38"},
	{"double", "0.1e0 + 0.2e0", "DECIMAL", "0.30000000000000004"},
	{"decimal(15,2)", "-9999999999999.99", "DECIMAL(15,2)", "-9999999999999.99"},
	{"decimal(4,4)", "-0.9999", "DECIMAL(4,4)", "-0.9999"},
	{"decimal(8,2) zerofill", "1.5", "DECIMAL(8,2)", "1.50"},
	{"decimal(38,0) unsigned", "99999999999999999999999999999999999999", "BIGDECIMAL(38,0)", "99999999999999999999999999999999999999"},
	{"decimal(65,30)", "-0.000000000000000000000000000001", "BIGDECIMAL(65,30)", "-0.000000000000000000000000000001"},
	{"bit(1)", "1", "BOOLEAN", "true"},
	{"bit(12)", "300", "BINARY", "ASw="},
	{"date", "'0001-01-01'", "DATE", "0001-01-01"},
	{"time(6)", "'23:59:59.999999'", "TIME", "23:59:59.999999"},
	{"time", "'24:00:00'", "TIME", "24:00:00.000000"},
	{"time", "'00:00:00'", "TIME", "00:00:00.000000"},
	{"datetime(6)", "'9999-12-31 23:59:59.999999'", "TIMESTAMP", "9999-12-31T23:59:59.999999Z"},
	{"datetime", "'1000-01-01'", "TIMESTAMP", "1000-01-01T00:00:00.000000Z"},
	{"timestamp(3) null", "FROM_UNIXTIME(1700000000.125)", "TIMESTAMP", "2023-11-14T22:13:20.125000Z"},
	{"char(4)", "'é'", "STRING", "é"},
	{"varchar(4) character set latin1", "'€ é '", "STRING", "€ é "},
	{"varchar(4) collate utf8mb4_bin", "'😀'", "STRING", "😀"},
	{"tinytext", "'NULL'", "STRING", "NULL"},
	{"text", `'\\N\0\r\n\t'`, "STRING", "\\N\x00\r\n\t"},
	{"mediumtext", "''", "STRING", ""},
	{"longtext character set utf16", "'😀'", "STRING", "😀"},
	{"enum('s','xl')", "'xl'", "STRING", "xl"},
	{"set('a','b','c')", "'a,c'", "STRING", "a,c"},
	{"json", `'{"a": 9007199254740993, "é": null}'`, "STRING", `{"a": 9007199254740993, "é": null}`},
	{"binary(3)", "x'ff'", "BINARY", "/wAA"},
	{"varbinary(4)", "x'00ff5c0a'", "BINARY", "AP9cCg=="},
	{"tinyblob", "''", "BINARY", ""},
	{"blob", "x'80'", "BINARY", "gA=="},
	{"mediumblob", "x'09'", "BINARY", "CQ=="},
	{"longblob", "x'5c4e'", "BINARY", "XE4="},
	{"geometry", "POINT(1, 2)", "BINARY", "AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA=="},
}

var mariaDBTypes = []typeCase{
	{"uuid", "'f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f'", "STRING", "f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f"},
	{"inet4", "'192.0.2.1'", "STRING", "192.0.2.1"},
	{"inet6", "'2001:db8::1'", "STRING", "2001:db8::1"},
}

var shapes = map[string]string{
	"point": "(1 2)", "linestring": "(0 0,1 1)", "polygon": "((0 0,1 0,1 1,0 0))", "multipoint": "(1 2)", "multilinestring": "((0 0,1 1))",
	"multipolygon": "(((0 0,1 0,1 1,0 0)))", "geometrycollection": "(POINT(1 2))",
}

func (f *fixture) typeCases() []typeCase {
	if f.Server == servers.Postgres {
		cases := slices.Clone(postgresTypes)
		for declared, text := range postgresTexts {
			cases = append(cases, typeCase{declared, "$$" + text + "$$", "STRING", text})
		}
		multiranges, anyScale := f.since(14), f.since(15)
		return slices.DeleteFunc(cases, func(c typeCase) bool {
			return !multiranges && strings.HasSuffix(c.declared, "multirange") || !anyScale && strings.HasPrefix(c.declared, "numeric(2,")
		})
	}
	cases := slices.Clone(mysqlTypes)
	for shape, points := range shapes {
		literal := fmt.Sprintf("ST_GeomFromText('%s%s')", shape, points)
		cases = append(cases, typeCase{shape, literal, "BINARY", strings.Join(f.client("SELECT TO_BASE64("+literal+")"), "")})
	}
	if f.Server == servers.MariaDB {
		cases = append(cases, mariaDBTypes...)
	}
	return cases
}

// oddSettings would change text forms, and how SQL is read, if a session took them over.
const oddSettings = `SELECT format('ALTER DATABASE %I SET %s', current_database(), setting) FROM unnest(ARRAY['DateStyle = German',
	'IntervalStyle = sql_standard', 'extra_float_digits = -3', 'bytea_output = escape', 'standard_conforming_strings = off',
	'array_nulls = off']) setting \gexec
`

func TestEveryBuiltInTypeIsReadAndWrittenBack(t *testing.T) {
	on(t, everyServer, func(f *fixture) {
		cases := f.typeCases()
		var declarations, literals, names, printed []string
		for i, c := range cases {
			name := fmt.Sprintf("c%d", i)
			declarations, literals, names = append(declarations, name+" "+c.declared), append(literals, c.literal), append(names, name)
			printed = append(printed, f.pick(name, "HEX("+name+"), "+name))
		}
		f.client(f.pick(oddSettings+"CREATE TYPE size AS ENUM ('s', 'xl'); CREATE TYPE pair AS (a int, b text); CREATE DOMAIN price AS numeric(6,2);", "") +
			fmt.Sprintf("CREATE TABLE s (id int, %[1]s); CREATE TABLE t (id int, %[1]s); INSERT INTO s VALUES (1, %[2]s); INSERT INTO s (id) VALUES (2)",
				strings.Join(declarations, ", "), strings.Join(literals, ", ")))

		seen, err := f.read(f.t.Context(), source.Statement{SQL: "SELECT " + strings.Join(names, ", ") + " FROM s ORDER BY id"})
		f.Expect(err).NotTo(HaveOccurred())
		for i, c := range cases {
			f.Expect([]string{seen.columns[i].TypeName(), seen.rows[0][i], seen.rows[1][i]}).To(lines(c.seenType, c.seen, null), c.declared)
		}

		stored := func(table, columns string) []string {
			return f.client("SELECT " + columns + " FROM " + table + " ORDER BY id")
		}
		f.Expect(f.replace("t", "SELECT * FROM s")).To(BeEquivalentTo(2))
		f.Expect(stored("t", strings.Join(printed, ", "))).To(Equal(stored("s", strings.Join(printed, ", "))))
		if f.Server == servers.Postgres {
			f.expectEachColumnToBeWrittenAlone(names)
		}
	})
}

// Beside a type that has only a text form, none is written in binary.
func (f *fixture) expectEachColumnToBeWrittenAlone(names []string) {
	var create, compare strings.Builder
	for _, name := range names {
		fmt.Fprintf(&create, "CREATE TABLE %s AS SELECT %[1]s FROM s LIMIT 0;", name)
		fmt.Fprintf(&compare, "SELECT array(SELECT %s::text FROM %[1]s) = array(SELECT %[1]s::text FROM s);", name)
	}
	f.client(create.String())
	for _, name := range names {
		f.Expect(f.replace(name, "SELECT "+name+" FROM s")).To(BeEquivalentTo(2), name)
	}
	f.Expect(f.client(compare.String())).To(HaveEach("t"))
	f.Expect(f.replace("t", "SELECT id FROM s")).To(BeEquivalentTo(2))
}

func TestNoPostgresTypeIsLeftOutOfTheCases(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		var covered []string
		for _, c := range f.typeCases() {
			covered = append(covered, c.declared)
		}
		// These and category Z are internal, and take no input.
		f.Expect(f.client(`SELECT typname FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm')
			AND typname NOT LIKE '\_%' AND typcategory <> 'Z'
			AND typname !~ '^(gtsvector|pg_(node_tree|ndistinct|dependencies|mcv_list|brin_.*))$' AND NOT EXISTS (
				SELECT FROM unnest(string_to_array($$` + strings.Join(covered, ";") + `$$, ';')) name WHERE to_regtype(name) = pg_type.oid)`)).To(BeEmpty())
	})
}

func TestAValueWithNoExactFormFailsTheReadAndNamesItsColumn(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		values := []string{"'NaN'::numeric(8,3)", "'NaN'::numeric(30,3)", "timestamp '294276-12-31'"}
		if f.since(14) {
			values = append(values, "'-Infinity'::numeric")
		}
		for _, value := range values {
			f.Expect(errorOf(f.query("SELECT "+value+" AS odd"))).To(failure(fault.ValueInexact, `"odd"`), value)
		}
	})
	on(t, bothMySQLs, func(f *fixture) {
		f.client(`SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE s (a date, b date, c date, d datetime, e time, f time(6));
			INSERT INTO s VALUES ('0000-00-00', '2026-00-01', '2026-02-30', '2026-01-00 01:00', '-00:00:01', '24:00:00.000001')`)
		for _, column := range []string{"a", "b", "c", "d", "e", "f"} {
			f.Expect(errorOf(f.query("SELECT "+column+" AS odd FROM s"))).To(failure(fault.ValueInexact, `"odd"`), column)
		}
	})
}

func TestANumericWithMoreDigitsThanItsColumnDeclaresFailsTheRead(t *testing.T) {
	on(t, onlyPostgres, func(f *fixture) {
		// A change of the catalog is a known way to alter a large table without rewriting it.
		f.client(`CREATE TABLE s AS SELECT 1.234 AS fraction, 70000 + 0.0 AS whole, 1e30 AS wide;
			UPDATE pg_attribute SET atttypmod = 4 + (CASE attname WHEN 'wide' THEN 20 ELSE 4 END << 16) + 2 WHERE attrelid = 's'::regclass AND attnum > 0`)
		for _, column := range []string{"fraction", "whole", "wide"} {
			f.Expect(errorOf(f.query("SELECT " + column + " FROM s"))).To(failure(fault.ValueInexact, column, "add 0"))
		}
		f.Expect(f.query("SELECT fraction + 0 FROM s")).To(row("1.234"))
	})
}

func TestValuesLongerThanAPacketArriveWhole(t *testing.T) {
	on(t, and(everyServer, onlyParquet), func(f *fixture) {
		f.client("CREATE TABLE t (a " + f.pick("text, b text", "longtext, b longtext") + ")")
		f.Expect(f.replace("t", "SELECT repeat('ab', 4500000) AS a, repeat('é', 4500000) AS b")).To(BeEquivalentTo(1))
		f.Expect(f.client("SELECT count(*) FROM t WHERE a = repeat('ab', 4500000) AND b = repeat('é', 4500000)")).To(lines("1"))
	})
}
