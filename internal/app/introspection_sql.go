package app

import "github.com/datapipelines-dev/datapipelines/api/v1alpha1"

// catalogSQL is how one dialect is asked about itself. Each is a template that may bind :schema and
// :table. Without a schema, a table is the one that an unqualified name would find.
type catalogSQL struct {
	// version gives the server's.
	version string
	// schemas gives a name.
	schemas string
	// tables gives schema, name, kind, comment and an estimate of rows.
	tables string
	// columns gives schema, name, type, nullable, primary key and comment.
	columns string
	// stats gives an estimate of rows, bytes, and an index's name and definition.
	stats string
}

const (
	postgresRelations = `pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`
	postgresUsable    = `n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND has_schema_privilege(n.oid, 'USAGE')`
	postgresTable     = `c.relname = :table AND {{ if .schema }}n.nspname = :schema{{ else }}pg_table_is_visible(c.oid){{ end }}`
	postgresEstimate  = `CASE WHEN c.reltuples >= 0 AND c.relkind <> 'v' THEN c.reltuples::bigint END AS estimate`
	sqliteTable       = `t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\' {{ if .schema }}AND :schema = 'main'{{ end }}`
	duckDBTable       = `database_name = current_database() AND schema_name = {{ if .schema }}:schema{{ else }}'main'{{ end }} AND table_name = :table`
	trinoSchema       = `table_schema = {{ if .schema }}:schema{{ else }}current_schema{{ end }}`
	mysqlSchema       = `{{ if .schema }}:schema{{ else }}DATABASE(){{ end }}`
	lakeTable         = `name = :table AND schema = {{ if .schema }}:schema{{ else }}'main'{{ end }}`
)

// MySQL 8 gives some of its catalog's text as binary, hence the casts.
var catalogs = map[v1alpha1.Dialect]catalogSQL{
	v1alpha1.Postgres: {
		version: `SELECT current_setting('server_version') AS version`,
		schemas: `SELECT n.nspname::text FROM pg_namespace n WHERE ` + postgresUsable + ` ORDER BY 1`,
		tables: `
			SELECT n.nspname::text, c.relname::text, CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind,
			       obj_description(c.oid, 'pg_class'), ` + postgresEstimate + `
			FROM ` + postgresRelations + `
			WHERE ` + postgresUsable + ` AND NOT c.relispartition {{ if .schema }}AND n.nspname = :schema{{ end }} ORDER BY 1, 2`,
		columns: `
			SELECT n.nspname::text, a.attname::text, format_type(a.atttypid, a.atttypmod), (NOT a.attnotnull)::int AS nullable,
			       EXISTS (SELECT FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary AND a.attnum = ANY (i.indkey))::int AS is_key,
			       col_description(c.oid, a.attnum)
			FROM ` + postgresRelations + ` JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
			WHERE ` + postgresTable + ` ORDER BY a.attnum`,
		stats: `
			SELECT ` + postgresEstimate + `, pg_total_relation_size(c.oid), i.indexrelid::regclass::text AS name, pg_get_indexdef(i.indexrelid)
			FROM ` + postgresRelations + ` LEFT JOIN pg_index i ON i.indrelid = c.oid WHERE ` + postgresTable + ` ORDER BY 3`,
	},
	v1alpha1.Lake: {
		version: `SELECT 'DuckDB ' || version() AS version`,
		schemas: `SELECT DISTINCT schema FROM lake_tables ORDER BY 1`,
		tables:  `SELECT schema, name, 'table' AS kind, description, rows FROM lake_tables {{ if .schema }}WHERE schema = :schema{{ end }} ORDER BY 1, 2`,
		columns: `
			SELECT schema, column_name, data_type, 1 AS nullable, 0 AS is_key, '' AS remark
			FROM lake_tables JOIN duckdb_columns() ON schema_name = schema AND table_name = name AND database_name = 'memory'
			WHERE ` + lakeTable + ` ORDER BY column_index`,
		stats: `SELECT rows, bytes, '' AS index_name, '' AS definition FROM lake_tables WHERE ` + lakeTable,
	},
	v1alpha1.MySQL: {
		version: `SELECT version() AS version`,
		schemas: `
			SELECT CAST(schema_name AS CHAR) AS name FROM information_schema.schemata
			WHERE schema_name NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys') ORDER BY 1`,
		tables: `
			SELECT CAST(table_schema AS CHAR) AS place, CAST(table_name AS CHAR) AS name, IF(table_type = 'VIEW', 'view', 'table') AS kind,
			       CAST(IF(table_type = 'VIEW', '', table_comment) AS CHAR) AS remark, table_rows
			FROM information_schema.tables WHERE table_schema = ` + mysqlSchema + ` ORDER BY 2`,
		columns: `
			SELECT CAST(table_schema AS CHAR) AS place, CAST(column_name AS CHAR) AS name, CAST(column_type AS CHAR) AS type,
			       is_nullable = 'YES' AS nullable, column_key = 'PRI' AS is_key, CAST(column_comment AS CHAR) AS remark
			FROM information_schema.columns WHERE table_schema = ` + mysqlSchema + ` AND table_name = :table ORDER BY ordinal_position`,
		stats: `
			SELECT t.table_rows, t.data_length + t.index_length AS bytes, CAST(s.index_name AS CHAR) AS name,
			       CAST(CONCAT(IF(MIN(s.non_unique) = 0, 'UNIQUE (', '('), GROUP_CONCAT(s.column_name ORDER BY s.seq_in_index), ')') AS CHAR) AS parts
			FROM information_schema.tables t LEFT JOIN information_schema.statistics s
			  ON s.table_schema = ` + mysqlSchema + ` AND s.table_name = :table
			WHERE t.table_schema = ` + mysqlSchema + ` AND t.table_name = :table GROUP BY 1, 2, s.index_name ORDER BY 3`,
	},
	v1alpha1.SQLite: {
		version: `SELECT sqlite_version() AS version`,
		schemas: `SELECT 'main' AS name`,
		tables:  `SELECT 'main' AS place, t.name, t.type, NULL AS remark, NULL AS estimate FROM sqlite_schema t WHERE ` + sqliteTable + ` ORDER BY 2`,
		columns: `
			SELECT 'main' AS place, c.name, c.type, NOT c."notnull" AS nullable, c.pk > 0 AS is_key, NULL AS remark
			FROM sqlite_schema t, pragma_table_info(t.name) c WHERE ` + sqliteTable + ` AND t.name = :table ORDER BY c.cid`,
		stats: `
			SELECT NULL AS estimate, NULL AS bytes, i.name, i.sql FROM sqlite_schema t
			LEFT JOIN sqlite_schema i ON i.type = 'index' AND i.tbl_name = t.name WHERE ` + sqliteTable + ` AND t.name = :table ORDER BY 3`,
	},
	v1alpha1.DuckDB: {
		version: `SELECT version() AS version`,
		schemas: `SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database() ORDER BY 1`,
		tables: `
			SELECT schema_name, name, kind, comment, estimate FROM (
			  SELECT database_name, schema_name, table_name AS name, 'table' AS kind, comment, estimated_size AS estimate FROM duckdb_tables()
			  UNION ALL SELECT database_name, schema_name, view_name, 'view', comment, NULL FROM duckdb_views() WHERE NOT internal)
			WHERE database_name = current_database() {{ if .schema }}AND schema_name = :schema{{ end }} ORDER BY 1, 2`,
		columns: `
			SELECT schema_name, column_name, data_type, is_nullable::int AS nullable, EXISTS (
			         FROM duckdb_constraints() k WHERE k.table_oid = c.table_oid AND constraint_type = 'PRIMARY KEY' AND c.column_name IN constraint_column_names
			       )::int AS is_key, comment
			FROM duckdb_columns() c WHERE ` + duckDBTable + ` ORDER BY column_index`,
		stats: `
			SELECT estimated_size, NULL AS bytes, index_name, i.sql
			FROM duckdb_tables() LEFT JOIN duckdb_indexes() i USING (database_name, schema_name, table_name) WHERE ` + duckDBTable + ` ORDER BY 3`,
	},
	v1alpha1.Trino: {
		version: `SELECT version() AS version`,
		schemas: `SELECT schema_name FROM information_schema.schemata WHERE schema_name <> 'information_schema' ORDER BY 1`,
		tables: `
			SELECT table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') AS kind, NULL AS remark, NULL AS estimate
			FROM information_schema.tables WHERE ` + trinoSchema + ` ORDER BY 2`,
		columns: `
			SELECT table_schema, column_name, data_type, if(is_nullable = 'NO', 0, 1) AS nullable, 0 AS is_key, comment
			FROM information_schema.columns WHERE ` + trinoSchema + ` AND table_name = :table ORDER BY ordinal_position`,
		stats: `
			SELECT NULL AS estimate, NULL AS bytes, NULL AS name, NULL AS parts
			FROM information_schema.tables WHERE ` + trinoSchema + ` AND table_name = :table`,
	},
}
