apiVersion: v2
name: datapipelines
description: Versioned SQL pipelines that join data across databases
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [sql, pipelines, duckdb, operator]
