package app

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// differingRows is how many rows of each side a comparison gives.
const differingRows = 100

func init() {
	define(Operation{
		Name: "executions_compare", Route: "GET /executions/{id}/difference", Permission: access.ReadRuns, Reach: People | Programs,
		Summary: "Compare a run's rows with another run's, by value and in any order, as dp diff does.",
	}, (*Call).compareResults)
}

type comparison struct {
	RunID
	Base string `json:"base" doc:"The run to compare with."`
}

// Difference is how a run's rows differ from its base's.
type Difference struct {
	Same    int64            `json:"same"`
	Removed int64            `json:"removed" doc:"How many rows only the base has."`
	Added   int64            `json:"added"`
	Lost    []datatype.Field `json:"lost_columns" doc:"Those that only the base has. One whose type has changed is gained too."`
	Gained  []datatype.Field `json:"gained_columns"`
	Sample  Rows             `json:"sample" doc:"Up to 100 rows of each side, as text: - or +, and then the columns that both have."`
}

func (c *Call) compareResults(ctx context.Context, in *comparison) (difference Difference, err error) {
	var sides []result.Source
	for _, id := range []string{in.Base, in.ID} {
		run, err := c.findRun(ctx, id)
		if err != nil {
			return difference, err
		}
		sides = append(sides, func() (datatype.Rows, error) { return c.openResult(ctx, run, 0, 0) })
	}
	d, err := result.Compare(sides[0], sides[1], differingRows)
	if err != nil {
		return difference, err
	}
	difference = Difference{Same: d.Same, Removed: d.Removed, Added: d.Added, Lost: datatype.Schema(d.Lost), Gained: datatype.Schema(d.Gained)}
	sample, err := d.Sample()
	if err == nil {
		difference.Sample, err = c.gather(sample)
	}
	return difference, err
}
