package validate

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

var parameterName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,62}$`)

// sample holds the values that a parameter is rendered with. Both are zero if its type is not known.
type sample struct {
	// full is never NULL.
	full datatype.Value
	// sparse is what a run gets that gives only the required parameters.
	sparse datatype.Value
}

// context gives the keys that a pipeline has before any node has run.
func (v *validator) context(path string, definition *v1alpha1.PipelineDefinition) map[string]sample {
	samples := map[string]sample{}
	for key, value := range plan.Builtins(v.catalog.Calendar(), time.Date(2026, 1, 31, 8, 5, 0, 0, time.UTC)) {
		samples[key] = sample{value, value}
	}
	samples[plan.IntervalStart], samples[plan.IntervalEnd] = sampleOf(datatype.Timestamp, false), sampleOf(datatype.Timestamp, false)
	maps.Copy(samples, v.parameters(path, definition.Parameters))
	return samples
}

func (v *validator) parameters(path string, parameters map[string]v1alpha1.Parameter) map[string]sample {
	samples := make(map[string]sample, len(parameters))
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		at, parameter := path+"."+name, parameters[name]
		v.parameterName(at, name)
		if parameter.Required && parameter.Default != nil {
			v.refuse(fault.ConflictingRequiredDefault, at+".default", "a required parameter never uses its default; remove one of the two")
		}
		samples[name] = v.parameter(at, parameter)
	}
	return samples
}

func (v *validator) parameterName(path, name string) bool {
	valid := parameterName.MatchString(name)
	if !valid {
		v.refuse(fault.ParameterNameInvalid, path, "a name has up to 63 letters, digits and underscores, and starts with no digit")
	}
	return valid
}

func (v *validator) parameter(path string, parameter v1alpha1.Parameter) sample {
	v.portable(path+".description", parameter.Description, inText)
	v.fromCaller(path, parameter)
	if !v.parameterType(path, parameter) {
		return sample{}
	}
	if _, err := plan.ReadConstraints(parameter); err != nil {
		v.refuse(fault.ConstraintsInvalid, path+".constraints", "%v", err)
		return sample{}
	}
	return v.sample(path, parameter)
}

func (v *validator) fromCaller(path string, parameter v1alpha1.Parameter) {
	switch from := parameter.FromCaller; {
	case from == nil:
	case *from == v1alpha1.FromCaller{}:
		v.refuse(fault.FromCallerInvalid, path+".fromCaller", "name a key's attribute, a claim or both, as in {attribute: customer_id}")
	case parameter.Default != nil && !parameter.Required:
		v.refuse(fault.FromCallerInvalid, path+".default", "a caller who lacks the value is refused, and never gets a default; remove it")
	}
}

func (v *validator) parameterType(path string, parameter v1alpha1.Parameter) bool {
	declared := datatype.Type(parameter.Type)
	if !oneOf(v, fault.ParameterTypeInvalid, path+".type", declared, datatype.InputTypes...) {
		return false
	}
	most := map[datatype.Type]int32{datatype.Decimal: datatype.MaxNumberDigits, datatype.BigDecimal: datatype.MaxInputDigits}[declared]
	switch precision, scale := parameter.Precision, parameter.Scale; {
	case precision == nil && scale == nil:
		return true
	case most == 0:
		v.refuse(fault.ParameterTypeInvalid, path+".type", "only DECIMAL and BIGDECIMAL have a precision and a scale")
	case precision == nil:
		v.refuse(fault.ParameterPrecisionMissing, path+".precision", "a scale needs a precision, the number of digits in all")
	case scale == nil:
		v.refuse(fault.ParameterScaleMissing, path+".scale", "a precision needs a scale, the number of digits after the point")
	case *precision < 1 || *precision > most:
		v.refuse(fault.ParameterTypeInvalid, path+".precision", "a %s has a precision from 1 to %d", declared, most)
	case *scale < 0 || *scale > *precision:
		v.refuse(fault.ParameterTypeInvalid, path+".scale", "the scale is from 0 to the precision, %d", *precision)
	default:
		return true
	}
	return false
}

func (v *validator) sample(path string, parameter v1alpha1.Parameter) sample {
	declared := datatype.Type(parameter.Type)
	full := sampleOf(declared, parameter.List).full
	if parameter.Default != nil {
		value, err := plan.Value(parameter, parameter.Default.Raw)
		switch {
		case err != nil:
			v.refuse(fault.DefaultTypeMismatch, path+".default", "%v", err)
		case !v.portableValue(path+".default", value):
		default:
			return sample{full: full, sparse: value}
		}
	}
	if parameter.Needed() {
		return sample{full: full, sparse: full}
	}
	return sample{full: full, sparse: datatype.Value{Type: declared, Null: true, List: parameter.List}}
}
