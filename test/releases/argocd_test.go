package releases

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// The script runs in the Lua interpreter that Argo CD embeds.
func TestArgoCDsHealthCheckFollowsTheConditions(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	var configMap corev1.ConfigMap
	var customizations map[string]map[string]string
	w.Expect(yaml.Unmarshal([]byte(w.read(filepath.Join(example, "argocd-cm.yaml"))), &configMap)).To(Succeed())
	w.Expect(yaml.Unmarshal([]byte(configMap.Data["resource.customizations"]), &customizations)).To(Succeed())
	health := func(object v1alpha1.Object) string {
		state := lua.NewState()
		defer state.Close()
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		w.Expect(err).NotTo(HaveOccurred())
		state.SetGlobal("obj", luaValue(state, fields))
		w.Expect(state.DoString(customizations["datapipelines.dev/*"]["health.lua"])).To(Succeed())
		return state.GetField(state.Get(-1), "status").String()
	}

	library, body, _ := report()
	requested := frozen(body, 1)
	w.Expect(w.releaser.Create(w.ctx, requested)).To(Succeed())
	w.Expect(health(requested)).To(Equal("Progressing"))
	w.Expect(health(w.version(body, 1, reconciling))).To(Equal("Progressing"))
	w.Expect(w.releaser.Create(w.ctx, frozen(template("team/lib", `{{ define "other" }}{{ end }}`), 1))).To(Succeed())
	w.Expect(health(w.version(library, 1, ready))).To(Equal("Healthy"))
	w.Expect(health(w.version(body, 1, stalled))).To(Equal("Degraded"))
}

func luaValue(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			table.RawSetString(key, luaValue(state, member))
		}
	case []any:
		for _, element := range value {
			table.Append(luaValue(state, element))
		}
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	default:
		return lua.LNil
	}
	return table
}
