package validate

import (
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxParallelNodes = 64
	maxThreads       = 64
	minMemoryMb      = 32
)

func (v *validator) settings(path string, settings *v1alpha1.Settings) {
	v.timeout(path+".timeout", settings.Timeout)
	v.timeout(path+".nodeTimeout", settings.NodeTimeout)
	v.timeout(path+".statementTimeout", settings.StatementTimeout)
	v.within(fault.FieldInvalid, path+".maxParallelNodes", settings.MaxParallelNodes, 1, maxParallelNodes)
	config, at := settings.Tempdb.Config, path+".tempdb.config"
	v.within(fault.TempdbConfigInvalid, at+".maxMemoryMb", config.MaxMemoryMb, minMemoryMb, v.limits.MaxMemoryMb)
	v.within(fault.TempdbConfigInvalid, at+".maxSpillMb", config.MaxSpillMb, 1, v.limits.MaxSpillMb)
	v.within(fault.TempdbConfigInvalid, at+".threads", config.Threads, 1, maxThreads)
	v.placement(path, settings.Placement)
}

// within checks a number that is 0 when it is not set.
func (v *validator) within(code fault.Code, path string, value, least, most int32) {
	if value != 0 && (value < least || value > most) {
		v.refuse(code, path, "%d is not from %d to %d", value, least, most)
	}
}

// duration checks a length of time that may be left out, and returns it, or 0.
func (v *validator) duration(path string, given v1alpha1.Duration) time.Duration {
	switch parsed, err := given.Parse(); {
	case given == "":
	case err != nil:
		v.refuse(fault.TimeoutInvalid, path, "%q is not a duration that can be used; write hours, minutes or seconds, such as 90s or 1h30m", given)
	case parsed < time.Millisecond:
		v.refuse(fault.TimeoutInvalid, path, "%s is less than 1ms", given)
	default:
		return parsed
	}
	return 0
}

func (v *validator) timeout(path string, given v1alpha1.Duration) {
	if v.duration(path, given) > v.limits.MaxTimeout {
		v.refuse(fault.TimeoutInvalid, path, "%s is more than the workspace allows, which is %s", given, spell(v.limits.MaxTimeout))
	}
}

// spell writes 2h, where time.Duration writes 2h0m0s.
func spell(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func (v *validator) placement(path string, placement v1alpha1.Placement) {
	if placement.Executor != "" {
		oneOf(v, fault.FieldInvalid, path+".executor", placement.Executor, v1alpha1.ExecutorPool, v1alpha1.ExecutorDedicated)
	}
	v.quantity(path+".resources.cpu", placement.Resources.CPU, "500m")
	v.quantity(path+".resources.memory", placement.Resources.Memory, "4Gi")
}

func (v *validator) quantity(path, given, example string) {
	if given == "" || v1alpha1.Quantity(given).Sign() > 0 {
		return
	}
	v.refuse(fault.FieldInvalid, path, "%q is not a quantity above zero, such as %s", given, example)
}
