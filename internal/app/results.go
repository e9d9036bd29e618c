package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// FormatBatches is the form in which dp fetches a result, to write it in any other: datatype.Encode's.
const FormatBatches = "batches"

// A page ends at its rows or its bytes, whichever come first. An agent's must fit its context.
const (
	defaultPageRows, agentPageRows = 1000, 50
	maxPageRows                    = 100_000
	maxPageBytes, agentPageBytes   = 16 << 20, 24 << 10
)

func init() {
	define(Operation{
		Name: "executions_get_result", Route: "GET /executions/{id}/result", Permission: access.ReadRuns, Reach: Clients,
		Summary: "Read a page of a run's rows. Only whoever started the run, or an admin, may. Results are kept for five minutes by default.",
	}, (*Call).getResult)
}

// Rows are some rows, each an array in the order of the schema.
type Rows struct {
	Schema   []datatype.Field  `json:"schema"`
	Rows     []json.RawMessage `json:"rows"`
	RowCount int64             `json:"row_count"`
	HasMore  bool              `json:"has_more" doc:"True if there are more rows. A page is also cut by its size in bytes."`
	Warnings []string          `json:"warnings,omitempty"`
}

// Page is a part of a stored result.
type Page struct {
	Rows
	Offset     int64     `json:"offset"`
	TotalRows  int64     `json:"total_rows"`
	ResultURL  string    `json:"result_url,omitempty"`
	ExpiresAt  time.Time `json:"expires_at"`
	TTLSeconds int64     `json:"ttl_seconds"`
	// File takes the page's place when a format other than JSON was asked for.
	File *File `json:"-"`
}

// File is a result in a format of its own.
type File struct {
	Name, MediaType string
	Write           func(context.Context, io.Writer) error
}

type resultRequest struct {
	RunID
	Offset int64  `json:"offset,omitempty"`
	Limit  int64  `json:"limit,omitempty" doc:"Rows in a JSON page: 1,000 by default, 50 for an agent, 100,000 at most. Other formats give all by default."`
	Format string `json:"format,omitempty" doc:"json (the default). Over REST also csv, csv-raw, arrow, parquet or table, with no envelope."`
}

func (c *Call) getResult(ctx context.Context, in *resultRequest) (page Page, err error) {
	paged, mostRows := cmp.Or(in.Format, "json") == "json", int64(math.MaxInt64)
	if paged {
		mostRows = maxPageRows
	}
	var problems fault.Problems
	within(&problems, "offset", in.Offset, math.MaxInt64)
	if within(&problems, "limit", in.Limit, mostRows); len(problems) > 0 {
		return page, problems
	}
	if !paged && c.Surface == v1alpha1.SurfaceMCP {
		return page, fault.FormatUnsupported.Errorf("a tool gives JSON only: page with offset and limit")
	}
	run, err := c.findRun(ctx, in.ID)
	if err != nil {
		return page, err
	}
	if paged {
		return c.readPage(ctx, run, in.Offset, in.Limit)
	}
	page.File, err = c.fileOf(ctx, run, in)
	return page, err
}

func (c *Call) openResult(ctx context.Context, run *record.Run, offset, limit int64) (*record.Result, error) {
	if err := c.ownOr(ctx, run.RequestedBy, access.ReadOthersRuns); err != nil {
		return nil, err
	}
	return c.Record.Result(ctx, run, offset, limit)
}

func (c *Call) readPage(ctx context.Context, run *record.Run, offset, limit int64) (Page, error) {
	resultURL, rows := "/api/v1/executions/"+string(run.ID)+"/result", int64(defaultPageRows)
	if c.Surface == v1alpha1.SurfaceMCP {
		resultURL, rows = "", agentPageRows
	}
	stored, err := c.openResult(ctx, run, offset, cmp.Or(limit, rows))
	if err != nil {
		return Page{}, err
	}
	page := Page{Offset: offset, TotalRows: stored.Total, ResultURL: resultURL, ExpiresAt: stored.ExpiresAt.UTC(), TTLSeconds: int64(run.ResultTTL.Seconds())}
	page.Rows, err = c.gather(stored)
	page.HasMore = page.RowCount < stored.Total-offset
	return page, err
}

func (r Request) pageBytes() int {
	if r.Surface == v1alpha1.SurfaceMCP {
		return agentPageBytes
	}
	return maxPageBytes
}

var errPageFull = errors.New("the page is full")

// gather reads as many rows as a page has room for. Over REST that is one at least, so paging always moves on.
func (r Request) gather(stored datatype.Rows) (Rows, error) {
	columns, room, agent := stored.Columns(), r.pageBytes(), r.Surface == v1alpha1.SurfaceMCP
	page := Rows{Schema: datatype.Schema(columns)}
	err := datatype.Each(stored, func(batch *datatype.Batch) error {
		for row := range batch.Len {
			text := result.AppendJSONRow(nil, columns, batch, row)
			if room -= len(text); room < 0 && (agent || len(page.Rows) > 0) {
				return errPageFull
			}
			page.Rows = append(page.Rows, text)
		}
		return nil
	})
	if page.RowCount = int64(len(page.Rows)); !errors.Is(err, errPageFull) {
		return page, err
	}
	if page.HasMore = true; page.RowCount == 0 {
		page.Warnings = []string{"the next row alone is too large for a tool's answer: select fewer columns, or parts of the long ones"}
	}
	return page, nil
}

func (c *Call) fileOf(ctx context.Context, run *record.Run, in *resultRequest) (*File, error) {
	file := &File{Name: string(run.ID) + "." + in.Format, MediaType: "application/octet-stream"}
	write := writeBatches
	if in.Format != FormatBatches {
		format, err := result.Named(in.Format)
		if err != nil {
			return nil, err
		}
		file.MediaType, write = format.MediaType, format.Write
	}
	file.Write = func(ctx context.Context, w io.Writer) error {
		return write(w, func() (datatype.Rows, error) { return c.Record.Result(ctx, run, in.Offset, in.Limit) })
	}
	_, err := c.openResult(ctx, run, in.Offset, in.Limit)
	return file, err
}

func writeBatches(w io.Writer, source result.Source) error {
	rows, err := source()
	if err == nil {
		_, err = datatype.Encode(w, rows)
	}
	return err
}
