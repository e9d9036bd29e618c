package validate

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const maxExpectedRows = 1000

func (p *pipelineValidator) check(i int) {
	check, path := &p.Checks[i], item(p.path+".checks", i)
	first := slices.IndexFunc(p.Checks, func(other v1alpha1.Check) bool { return other.ID == check.ID })
	if p.identifier(path+".id", check.ID) && first != i {
		p.refuse(fault.DuplicateNodeID, path+".id", "checks[%d] is already called %s", first, check.ID)
	}
	p.portable(path+".description", check.Description, inText)
	node := plan.AsNode(check)
	used := p.statement(node, p.parse(path, node))
	p.checkParameters(path+".parameters", check, used)
	for _, table := range used.Tables.Reads {
		p.checkedTable(path+".sql", check, table)
	}
	p.expectation(path+".expected", &check.Expected)
}

// checkParameters sees that the check has what it needs at release, when no caller gives values.
func (p *pipelineValidator) checkParameters(path string, check *v1alpha1.Check, used plan.Flow) {
	_, problems := plan.Values(p.PipelineDefinition, check.Parameters, path)
	for _, problem := range problems {
		name := strings.TrimPrefix(problem.Path, path+".")
		_, given := check.Parameters[name]
		switch {
		case problem.Code == fault.ParameterUnknown || given && p.samples[name].full.Type != "":
			p.refuse(fault.CheckInvalid, problem.Path, "%s", problem.Message)
		case problem.Code != fault.ParameterRequired:
		case check.Source == v1alpha1.Scratch:
			p.refuse(fault.CheckInvalid, problem.Path, "a check on tempdb rehearses the pipeline, which requires a value for %s", name)
		case slices.Contains(used.Uses, name):
			p.refuse(fault.CheckInvalid, problem.Path, "the check uses %s, which has no default, so give it a value here", name)
		}
	}
	if check.Source == v1alpha1.Scratch {
		for _, flow := range p.flows {
			used.Uses = append(used.Uses, flow.Uses...)
		}
	}
	for _, key := range []string{plan.IntervalStart, plan.IntervalEnd} {
		_, declared := p.Parameters[key]
		if _, given := check.Parameters[key]; !given && !declared && slices.Contains(used.Uses, key) {
			p.refuse(fault.CheckInvalid, path+"."+key, "no Schedule gives %s at release, so give it a value here", key)
		}
	}
}

// checkedTable sees that a scratch table which a check reads is there when the check runs.
func (p *pipelineValidator) checkedTable(path string, check *v1alpha1.Check, table string) {
	writers := p.graph.Writers(p.flows)[table]
	needed := slices.Concat(writers.Makers, writers.Changers)
	callers := p.callerNodes()
	node, rehearsed := strings.CutPrefix(table, plan.RehearsalSchema+".")
	switch at, exists := p.graph.Place[node]; {
	case rehearsed && (!exists || p.Nodes[at].Target() != v1alpha1.TargetDatasource):
		p.refuse(fault.CheckInvalid, path, "%s would hold the rows that a node %s writes to a datasource, and there is none", table, node)
	case rehearsed && check.EveryRun:
		p.refuse(fault.CheckInvalid, path, "%s exists only in a rehearsal; to guard every run, stage those rows in tempdb and check that table", table)
	case table == v1alpha1.ResultTable && len(callers) > 0 && len(needed) > 0:
		p.refuse(fault.CheckInvalid, path, "in a check, %s is the caller's rows; rename the scratch table that %s makes", table, p.Nodes[needed[0]].ID)
	case table == v1alpha1.ResultTable && len(callers)+len(needed) == 0:
		p.refuse(fault.CheckInvalid, path, "%s would hold the caller's rows, and no node returns any", table)
	case check.EveryRun:
		if table == v1alpha1.ResultTable {
			needed = append(needed, callers...)
		}
		if late := slices.IndexFunc(needed, func(node int) bool { return !p.graph.PrecedesWrites(node) }); late >= 0 {
			p.refuse(fault.CheckInvalid, path, "the check must pass before anything is written, but %s comes from %s, which runs after a write",
				table, p.Nodes[needed[late]].ID)
		}
	}
}

func (v *validator) expectation(path string, expected *v1alpha1.Expectation) {
	forms := []bool{expected.Value != nil, expected.Range != nil, expected.RowCount != nil, expected.Rows != nil}
	if len(slices.DeleteFunc(forms, func(given bool) bool { return !given })) != 1 {
		v.refuse(fault.CheckInvalid, path, "give exactly one of value, range, rowCount and rows")
		return
	}
	switch {
	case expected.Tolerance != nil:
		v.tolerance(path, expected)
	case expected.Value != nil:
		v.scalar(path+".value", expected.Value.Raw)
	case expected.Range != nil:
		v.interval(path+".range", expected.Range)
	case expected.RowCount != nil && *expected.RowCount < 0:
		v.refuse(fault.CheckInvalid, path+".rowCount", "a count is not below zero")
	case len(expected.Rows) > maxExpectedRows:
		v.refuse(fault.CheckInvalid, path+".rows", "there are %d rows; the most is %d", len(expected.Rows), maxExpectedRows)
	default:
		v.rows(path+".rows", expected.Rows)
	}
}

// scalar checks an expected value. Its type is known only when the query has run.
func (v *validator) scalar(path string, raw []byte) {
	if len(raw) == 0 || strings.ContainsRune(`"tfn`, rune(raw[0])) {
		return
	}
	if _, err := datatype.FromJSON(datatype.BigDecimal, raw); err != nil {
		v.refuse(fault.CheckInvalid, path, "%v", err)
	}
}

func number(given *apiextensionsv1.JSON) (datatype.Value, bool) {
	if given == nil {
		return datatype.Value{}, false
	}
	value, err := datatype.FromJSON(datatype.BigDecimal, given.Raw)
	return value, err == nil && !value.Null
}

func (v *validator) tolerance(path string, expected *v1alpha1.Expectation) {
	if _, isNumber := number(expected.Value); !isNumber {
		v.refuse(fault.CheckInvalid, path+".tolerance", "a tolerance goes with a value that is an exact number")
	} else if tolerance, isNumber := number(expected.Tolerance); !isNumber || tolerance.Rat().Sign() < 0 {
		v.refuse(fault.CheckInvalid, path+".tolerance", "a tolerance is an exact number, not below zero")
	}
}

func (v *validator) interval(path string, interval *v1alpha1.Range) {
	least, hasLeast := number(interval.Min)
	most, hasMost := number(interval.Max)
	switch {
	case interval.Min == nil && interval.Max == nil:
		v.refuse(fault.CheckInvalid, path, "give min, max or both")
	case hasLeast && hasMost && datatype.Compare(least, most) > 0:
		v.refuse(fault.CheckInvalid, path, "min is above max, so nothing can pass")
	}
	if interval.Min != nil {
		v.scalar(path+".min", interval.Min.Raw)
	}
	if interval.Max != nil {
		v.scalar(path+".max", interval.Max.Raw)
	}
}

func (v *validator) rows(path string, rows []apiextensionsv1.JSON) {
	width := -1
	for i, row := range rows {
		var values []json.RawMessage
		if json.Unmarshal(row.Raw, &values) != nil || len(values) == 0 || width >= 0 && len(values) != width {
			v.refuse(fault.CheckInvalid, item(path, i), "each row is a list with one value for each column; for a number of rows, use rowCount")
			continue
		}
		width = len(values)
		for j, value := range values {
			v.scalar(item(item(path, i), j), value)
		}
	}
}
