package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxPatternLength = 1000
	maxChoices       = 200
)

// Constraints are a parameter's, ready to be checked.
type Constraints struct {
	parameter v1alpha1.Parameter
	// least and most are NULL where there is no bound.
	least, most datatype.Value
	pattern     *regexp.Regexp
	choices     []datatype.Value
}

// ReadConstraints fails for those that do not fit the parameter's type, or that nothing can meet.
func ReadConstraints(parameter v1alpha1.Parameter) (Constraints, error) {
	given, declared := parameter.Constraints, datatype.Type(parameter.Type)
	var unreadable error
	read := func(field string, raw *apiextensionsv1.JSON) datatype.Value {
		value, err := datatype.FromJSON(declared, cmp.Or(raw, &apiextensionsv1.JSON{}).Raw)
		if err != nil && unreadable == nil {
			unreadable = fmt.Errorf("%s: %w", field, err)
		}
		return value
	}
	c := Constraints{parameter: parameter, least: read("min", given.Min), most: read("max", given.Max)}
	if len(given.OneOf) > maxChoices || len(given.Pattern) > maxPatternLength {
		return c, fmt.Errorf("oneOf has %d values at most, and a pattern %d characters", maxChoices, maxPatternLength)
	}
	for i := range given.OneOf {
		c.choices = append(c.choices, read("oneOf", &given.OneOf[i]))
	}
	ordered := declared != datatype.String && declared != datatype.Binary && declared != datatype.Boolean
	switch {
	case unreadable != nil:
		return c, unreadable
	case !ordered && (!c.least.Null || !c.most.Null):
		return c, errors.New("min and max are for numbers, dates and times")
	case declared != datatype.String && (given.MinLength != 0 || given.MaxLength != 0 || given.Pattern != ""):
		return c, errors.New("minLength, maxLength and pattern are for a STRING")
	case !c.least.Null && !c.most.Null && datatype.Compare(c.least, c.most) > 0,
		given.MinLength < 0 || given.MinLength > cmp.Or(given.MaxLength, given.MinLength):
		return c, errors.New("no value can be within these bounds")
	case given.Pattern == "":
		return c, nil
	}
	// It must be whole by itself, or a bracket in it could pair with ours.
	if _, err := regexp.Compile(given.Pattern); err != nil {
		return c, err
	}
	var err error
	c.pattern, err = regexp.Compile(`^(?:` + given.Pattern + `)$`)
	return c, err
}

// read reads one value, or one item of a list.
func (c *Constraints) read(raw []byte) (datatype.Value, error) {
	value, err := datatype.FromJSON(datatype.Type(c.parameter.Type), raw)
	if err == nil && c.parameter.Precision != nil && c.parameter.Scale != nil {
		value, err = value.WithScale(int(*c.parameter.Precision), int(*c.parameter.Scale))
	}
	if err != nil || value.Null {
		return value, err
	}
	if broken := c.brokenBy(value); broken != "" {
		return datatype.Value{}, fault.ConstraintViolated.Errorf("%q %s", fault.Cut(value.Text, 60), broken)
	}
	return value, nil
}

func (c *Constraints) brokenBy(value datatype.Value) string {
	given, length := c.parameter.Constraints, int32(utf8.RuneCountInString(value.Text))
	switch {
	case !c.least.Null && datatype.Compare(value, c.least) < 0:
		return "is below the least that is allowed, " + c.least.Text
	case !c.most.Null && datatype.Compare(value, c.most) > 0:
		return "is above the most that is allowed, " + c.most.Text
	case length < given.MinLength:
		return fmt.Sprintf("has fewer than %d characters", given.MinLength)
	case length > cmp.Or(given.MaxLength, length):
		return fmt.Sprintf("has more than %d characters", given.MaxLength)
	case c.pattern != nil && !c.pattern.MatchString(value.Text):
		return "does not match the pattern " + given.Pattern
	case c.choices == nil || slices.ContainsFunc(c.choices, func(choice datatype.Value) bool { return datatype.Compare(value, choice) == 0 }):
		return ""
	}
	choices := make([]string, len(c.choices))
	for i, choice := range c.choices {
		choices[i] = choice.Text
	}
	return "is not one of " + fault.Cut(strings.Join(choices, ", "), 500)
}
