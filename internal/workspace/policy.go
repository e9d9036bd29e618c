package workspace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Policy is what an installation says of all its workspaces.
type Policy struct {
	// Defaults fill in what a Workspace leaves out.
	Defaults v1alpha1.WorkspaceSpec
	// Ceilings bound its numbers, durations and quantities. One that is left out bounds nothing.
	Ceilings v1alpha1.WorkspaceSpec
}

var builtIn = v1alpha1.WorkspaceSpec{
	Authoring:    new(true),
	SecondPerson: new(false),
	Pool: v1alpha1.Pool{
		MinPods: 1, MaxPods: 4, IdleTimeout: "30m",
		Resources: v1alpha1.Resources{CPU: "250m", Memory: "2Gi"},
	},
	Limits: v1alpha1.WorkspaceLimits{
		MaxTimeout:  v1alpha1.Duration(plan.DefaultLimits.MaxTimeout.String()),
		MaxMemoryMb: plan.DefaultLimits.MaxMemoryMb, MaxSpillMb: plan.DefaultLimits.MaxSpillMb,
		MaxResultMb: 100, MaxRuns: 500, MaxRunsPerIdentity: 100,
		MaxPodResources: v1alpha1.Resources{CPU: "16", Memory: "128Gi"},
	},
	Retention: v1alpha1.Retention{Results: "5m", Executions: "24h", MaxExecutions: 500},
}

// Apply returns the settings that hold where a Workspace has this spec. A setting above its ceiling
// is a problem, and the ceiling holds in its place; for one that cannot be read, the default does.
func (p *Policy) Apply(own *v1alpha1.WorkspaceSpec) (v1alpha1.WorkspaceSpec, fault.Problems) {
	spec := v1alpha1.WorkspaceSpec{
		Authoring:    cmp.Or(own.Authoring, p.Defaults.Authoring, builtIn.Authoring),
		SecondPerson: cmp.Or(own.SecondPerson, p.Defaults.SecondPerson, builtIn.SecondPerson),
		Calendar: v1alpha1.Calendar{
			TimeZone:    cmp.Or(own.TimeZone, p.Defaults.TimeZone, "UTC"),
			FiscalStart: cmp.Or(own.FiscalStart, p.Defaults.FiscalStart, "01-01"),
			WeekStart:   cmp.Or(own.WeekStart, p.Defaults.WeekStart, "monday"),
		},
		Pods:     mergePods(&p.Defaults.Pods, &own.Pods),
		Glossary: own.Glossary,
		Rules:    own.Rules,
	}
	problems := checkCalendar(own.Calendar)
	// minPods lifts maxPods, so it is under that one's ceiling too.
	policy := *p
	if pool := &policy.Ceilings.Pool; pool.MaxPods != 0 {
		pool.MinPods = min(cmp.Or(pool.MinPods, pool.MaxPods), pool.MaxPods)
	}
	for _, amount := range amounts {
		amount(&spec, own, &policy, &problems)
	}
	spec.Pool.MinPods = min(spec.Pool.MinPods, cmp.Or(own.Pool.MaxPods, spec.Pool.MinPods))
	spec.Pool.MaxPods = max(spec.Pool.MaxPods, spec.Pool.MinPods)
	return spec, problems
}

// Validate reports the defaults and the ceilings that cannot be read.
func (p *Policy) Validate() error {
	_, ofDefaults := new(Policy).Apply(&p.Defaults)
	_, ofCeilings := new(Policy).Apply(&p.Ceilings)
	return append(ofDefaults, ofCeilings...).Err()
}

type settings = v1alpha1.WorkspaceSpec

// A rule sets one field of spec.
type rule func(spec, own *settings, policy *Policy, problems *fault.Problems)

var amounts = []rule{
	amount("pool.minPods", count, func(s *settings) *int32 { return &s.Pool.MinPods }),
	amount("pool.maxPods", count, func(s *settings) *int32 { return &s.Pool.MaxPods }),
	amount("pool.idleTimeout", duration, func(s *settings) *v1alpha1.Duration { return &s.Pool.IdleTimeout }),
	amount("pool.resources.cpu", quantity, func(s *settings) *string { return &s.Pool.Resources.CPU }),
	amount("pool.resources.memory", quantity, func(s *settings) *string { return &s.Pool.Resources.Memory }),
	amount("limits.maxTimeout", duration, func(s *settings) *v1alpha1.Duration { return &s.Limits.MaxTimeout }),
	amount("limits.maxMemoryMb", count, func(s *settings) *int32 { return &s.Limits.MaxMemoryMb }),
	amount("limits.maxSpillMb", count, func(s *settings) *int32 { return &s.Limits.MaxSpillMb }),
	amount("limits.maxResultMb", count, func(s *settings) *int32 { return &s.Limits.MaxResultMb }),
	amount("limits.maxRuns", count, func(s *settings) *int32 { return &s.Limits.MaxRuns }),
	amount("limits.maxRunsPerIdentity", count, func(s *settings) *int32 { return &s.Limits.MaxRunsPerIdentity }),
	amount("limits.maxPodResources.cpu", quantity, func(s *settings) *string { return &s.Limits.MaxPodResources.CPU }),
	amount("limits.maxPodResources.memory", quantity, func(s *settings) *string { return &s.Limits.MaxPodResources.Memory }),
	amount("retention.results", duration, func(s *settings) *v1alpha1.Duration { return &s.Retention.Results }),
	amount("retention.executions", duration, func(s *settings) *v1alpha1.Duration { return &s.Retention.Executions }),
	amount("retention.maxExecutions", count, func(s *settings) *int32 { return &s.Retention.MaxExecutions }),
}

// amount is the rule of a setting that has a size, which is above zero if the setting can be read.
func amount[T comparable](path string, size func(T) float64, field func(*settings) *T) rule {
	return func(spec, own *settings, policy *Policy, problems *fault.Problems) {
		var unset T
		asked, ceiling := *field(own), *field(&policy.Ceilings)
		if asked != unset && size(asked) <= 0 {
			problems.Add(fault.WorkspaceInvalid, "spec."+path, "%v is not an amount above zero, such as %v", asked, *field(&builtIn))
			asked = unset
		}
		value := cmp.Or(asked, *field(&policy.Defaults), *field(&builtIn))
		if ceiling != unset && size(value) > size(ceiling) {
			if asked != unset {
				problems.Add(fault.WorkspaceAboveCeiling, "spec."+path, "%v is above the installation's ceiling of %v", asked, ceiling)
			}
			value = ceiling
		}
		*field(spec) = value
	}
}

func count(n int32) float64 { return float64(n) }

func duration(d v1alpha1.Duration) float64 { return d.Or(0).Seconds() }

func quantity(text string) float64 { return v1alpha1.Quantity(text).AsApproximateFloat64() }

func mergePods(defaults, own *v1alpha1.PodSettings) v1alpha1.PodSettings {
	return v1alpha1.PodSettings{
		Files:             own.Files || defaults.Files,
		Labels:            mergeMaps(defaults.Labels, own.Labels),
		Annotations:       mergeMaps(defaults.Annotations, own.Annotations),
		NodeSelector:      mergeMaps(defaults.NodeSelector, own.NodeSelector),
		Tolerations:       slices.Concat(defaults.Tolerations, own.Tolerations),
		PriorityClassName: cmp.Or(own.PriorityClassName, defaults.PriorityClassName),
		ImagePullSecrets:  slices.Concat(defaults.ImagePullSecrets, own.ImagePullSecrets),
	}
}

func mergeMaps(defaults, own map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, defaults)
	maps.Copy(merged, own)
	return merged
}
