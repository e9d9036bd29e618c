package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

func init() {
	for _, family := range v1alpha1.Families {
		defineFor(family, Operation{
			Name: "validate", Route: "POST /{id}/validate", Permission: access.Write(family), Reach: People | Programs,
			Summary: "List the problems for which saving a definition as a {kind}'s draft would be refused. Nothing is saved.",
		}, familyCall.validate)
	}
}

// candidate is read by its operation, to which an unknown field is an answer and not a failure.
type candidate struct {
	DocumentID
	Body apiextensionsv1.JSON `json:"definition"`
}

// Validation is all that is wrong with a definition.
type Validation struct {
	Problems fault.Problems `json:"problems"`
}

func (c familyCall) validate(ctx context.Context, in *candidate) (Validation, error) {
	read := creation{Definition: c.family.NewWorkingCopy().Definition()}
	problems := wire.Unmarshal(fmt.Appendf(nil, `{"definition": %s}`, in.Body.Raw), &read)
	// A value of the wrong type would be reported again, as missing.
	if slices.ContainsFunc(problems, func(problem fault.Problem) bool { return problem.Code != fault.FieldUnknown }) {
		return Validation{problems}, nil
	}
	_, _, err := c.draftOf(ctx, c.name(in.ID), read.Definition)
	creating := Operation{Input: reflect.TypeFor[creation](), Definition: reflect.TypeOf(read.Definition).Elem()}
	if found, invalid := errors.AsType[fault.Problems](creating.explain(err)); invalid {
		problems, err = append(problems, found...), nil
	}
	return Validation{problems}, err
}
