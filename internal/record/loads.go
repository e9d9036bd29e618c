package record

import (
	"context"

	"github.com/jackc/pgx/v5"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// EachLoad visits a pipeline's Executions, oldest first, but for rehearsals and the drafts that ran.
func (db *DB) EachLoad(ctx context.Context, workspace types.UID, pipeline string, visit func(parameters map[string]apiextensionsv1.JSON, phase v1alpha1.Phase, started bool)) error {
	rows, _ := db.pool.Query(ctx, `
		SELECT parameters, phase, ticket <> '' FROM runs
		WHERE workspace = $1 AND pipeline = $2 AND kind = $3 AND NOT rehearsal AND NOT (draft AND ticket <> '')
		ORDER BY created_at`, workspace, v1alpha1.ID(pipeline), KindExecution) // The rows carry the error.
	var parameters map[string]apiextensionsv1.JSON
	var phase v1alpha1.Phase
	var started bool
	_, err := pgx.ForEachRow(rows, []any{&parameters, &phase, &started}, func() error {
		visit(parameters, phase, started)
		parameters = nil
		return nil
	})
	return unavailable(err)
}
