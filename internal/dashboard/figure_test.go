package dashboard

import (
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestAttributesThatASplitRepeatsCountTowardsAFiguresSize(t *testing.T) {
	var numbers cells
	for n := range maxSplits {
		numbers.text = strconv.AppendInt(numbers.text, int64(n), 10)
		numbers.ends = append(numbers.ends, int32(len(numbers.text)))
	}
	rows := &table{columns: []datatype.Column{{Name: "n", Layout: datatype.Int32}}, cells: []cells{numbers}, rows: maxSplits}
	chart := &v1alpha1.Plotly{SplitBy: "n"}
	for range 20 {
		chart.Data = append(chart.Data, apiextensionsv1.JSON{Raw: []byte(`{"xsrc": "n", "meta": "` + strings.Repeat("a", 16_000) + `"}`)})
	}
	if figure, err := rows.figure(chart); fault.CodeOf(err) != fault.SourceTooLarge {
		t.Errorf("the figure has %d bytes, and the error is %v", len(figure), err)
	}
}
