package script

import (
	"github.com/dop251/goja"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// keep takes a batch for the invariants, if there are any.
func (c *child) keep(t *table, batch *datatype.Batch) error {
	if len(c.Template.Invariants) == 0 {
		return nil
	}
	if t.hold(batch); t.count > maxHeldRows {
		return fault.ScriptInvariantsTooLarge.Errorf(
			"invariants see all rows at once, and there are more than %d; check the output in SQL instead", maxHeldRows)
	}
	return nil
}

// checkInvariants judges what really went in and came out, in a sandbox that the script has not touched.
func (c *child) checkInvariants() error {
	if len(c.Template.Invariants) == 0 {
		return nil
	}
	c.end()
	c.sandbox, c.main = newSandbox(c.Now), nil
	facts, err := c.facts()
	if err != nil {
		return err
	}
	for _, invariant := range c.Template.Invariants {
		c.begin("invariant "+invariant.Name, 0, c.timeout(longCall))
		holds, err := c.sandbox.compile(v1alpha1.JSONata, invariant.Expression)
		if err != nil {
			return err
		}
		verdict, err := holds(facts)
		if err != nil {
			return err
		}
		if !verdict.StrictEquals(c.sandbox.vm.ToValue(true)) {
			return fault.ScriptInvariantFailed.Errorf("it gave %s, not true", describe(verdict))
		}
	}
	return nil
}

func (c *child) facts() (goja.Value, error) {
	inputs, err := c.members(c.sandbox)
	if err != nil {
		return nil, err
	}
	rejects, err := c.rejects.kept.held(c.sandbox)
	if err != nil {
		return nil, err
	}
	output := member{name: "rows"}
	if contract := &c.Template.Contract; contract.Mode == v1alpha1.ModeValue {
		output.name = "value"
		output.value, err = c.sandbox.value(contract.Output, c.value)
	} else {
		output.value, err = c.rows.kept.held(c.sandbox)
	}
	return c.sandbox.object([]member{{"inputs", c.sandbox.object(inputs)}, {"rejects", rejects}, output}), err
}
