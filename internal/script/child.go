package script

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const childVariable = "DP_SCRIPT_PROCESS"

// Any binary that can start a script can so be its process, a test's too, with no help from its main.
func init() {
	if os.Getenv(childVariable) == "" {
		return
	}
	c := &child{watchdog: startWatchdog(), stdin: bufio.NewReader(os.Stdin), stdout: gob.NewEncoder(os.Stdout)}
	// The goroutine of init is locked to its thread, which makes each switch to the collector slow.
	go func() {
		defer func() {
			// A getter or a proxy can throw while its object is being read.
			if thrown := recover(); thrown != nil {
				c.fail(fmt.Errorf("%v", thrown))
			}
		}()
		if err := c.serve(); err != nil {
			c.fail(err)
		}
		os.Exit(0)
	}()
	select {}
}

// child is a script's process, seen from within.
type child struct {
	Job
	*watchdog
	stdin  *bufio.Reader
	stdout *gob.Encoder

	sandbox *sandbox
	main    function
	// tables are the inputs that have been read. They hold their rows if those are needed at once.
	tables        map[string]*table
	rows, rejects *sink
	value         datatype.Value
}

func (c *child) serve() error {
	line, err := c.stdin.ReadBytes('\n')
	if err != nil {
		return err
	}
	if err := json.Unmarshal(line, &c.Job); err != nil {
		return err
	}
	contract := &c.Template.Contract
	c.sandbox, c.tables = newSandbox(c.Now), map[string]*table{}
	c.rows = c.newSink(contract.Output.Columns, func(batch []byte) message { return message{Rows: batch} })
	c.rejects = c.newSink(rejectColumns, func(batch []byte) message { return message{Rejects: batch} })
	c.begin("the body", 0, c.timeout(shortCall))
	if c.main, err = c.sandbox.compile(c.Template.Type, c.Template.Body); err != nil {
		return err
	}
	c.end()
	if contract.Mode == v1alpha1.ModeRow {
		err = c.callForEachRow(Tables(contract)[0])
	} else {
		err = c.callOnce()
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(c.rows.flush(), c.rejects.flush()); err != nil {
		return err
	}
	return c.checkInvariants()
}

func (c *child) timeout(fallback time.Duration) time.Duration { return cmp.Or(c.CallTimeout, fallback) }

func (c *child) send(m message) error {
	defer c.pause()()
	return c.stdout.Encode(m)
}

// open starts to read the next input table.
func (c *child) open(name string) (*table, datatype.Rows, error) {
	rows, err := datatype.NewDecoder(c.stdin)
	if err != nil {
		return nil, nil, err
	}
	if c.tables[name], err = newTable(fieldsOf(c.Template.Contract.Inputs[name].Columns), rows.Columns()); err != nil {
		return nil, nil, fmt.Errorf("input %s: %w", name, err)
	}
	return c.tables[name], rows, nil
}

func (c *child) callForEachRow(name string) error {
	values, err := c.members(c.sandbox)
	if err != nil {
		return err
	}
	t, rows, err := c.open(name)
	if err != nil {
		return err
	}
	count, limit := 0, c.timeout(shortCall)
	return datatype.Each(rows, func(batch *datatype.Batch) error {
		for i := range batch.Len {
			count++
			c.begin(name, count, limit)
			original := func() (goja.Value, error) { return t.row(c.sandbox, batch, i) }
			row, err := original()
			if err != nil {
				return err
			}
			result, err := c.main(c.sandbox.object(append(values, member{name, row})))
			if err != nil {
				return err
			}
			if err := c.take(result, original); err != nil {
				return err
			}
		}
		c.end()
		return c.keep(t, batch)
	})
}

func (c *child) callOnce() error {
	contract, count := &c.Template.Contract, 0
	for _, name := range Tables(contract) {
		t, rows, err := c.open(name)
		if err != nil {
			return err
		}
		err = datatype.Each(rows, func(batch *datatype.Batch) error {
			if count += batch.Len; count > maxHeldRows {
				return fault.ScriptInputTooLarge.Errorf("the inputs have more than %d rows; use row mode, or reduce them in SQL", maxHeldRows)
			}
			t.hold(batch)
			return nil
		})
		if err != nil {
			return err
		}
	}
	inputs, err := c.members(c.sandbox)
	if err != nil {
		return err
	}
	c.begin("", 0, c.timeout(longCall))
	result, err := c.main(c.sandbox.object(inputs))
	if err != nil {
		return err
	}
	if contract.Mode == v1alpha1.ModeTable {
		return c.take(result, func() (goja.Value, error) { return goja.Undefined(), nil })
	}
	if c.value, err = c.sandbox.valueOf(contract.Output, result); err != nil {
		return fmt.Errorf("the value: %w", err)
	}
	return c.send(message{Value: c.value})
}

// members are the inputs that are values, and the tables that have been read.
func (c *child) members(s *sandbox) ([]member, error) {
	var members []member
	for _, name := range slices.Sorted(maps.Keys(c.Template.Contract.Inputs)) {
		var value goja.Value
		var err error
		if shape := c.Template.Contract.Inputs[name]; !shape.IsTable() {
			value, err = s.value(shape, c.Values[name])
		} else if t, read := c.tables[name]; read {
			value, err = t.held(s)
		} else {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", name, err)
		}
		members = append(members, member{name, value})
	}
	// The room is for a row, which then needs no new slice.
	return slices.Grow(members, 1), nil
}
