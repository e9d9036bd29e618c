// Package chart tests what the chart renders. What it installs is tested in test/e2e.
package chart

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// everything turns on each option that adds to the manifests.
const everything = `
image: {repository: team/dp, tag: "1", pullSecrets: [registry]}
namespaces: [finance, sales]
ingress: {enabled: true, host: dp.example.com, tlsSecretName: dp-tls, className: nginx, annotations: {a: b}}
endpoints: {ingress: {enabled: true, host: data.example.com}}
monitoring: {serviceMonitor: true, alertRules: true, labels: {release: prometheus}}
networkPolicy: {apiFrom: [{ipBlock: {cidr: 10.0.0.0/8}}], endpointsFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]}
pods:
  labels: {team: data, app.kubernetes.io/component: theirs}
  nodeSelector: {pool: data}
  tolerations: [{key: data, operator: Exists}]
  env: [{name: OTEL_EXPORTER_OTLP_ENDPOINT, value: "http://collector:4318"}]
`

func render(values string) (string, error) {
	cmd := exec.Command("helm", "template", "dp", "../../charts/datapipelines", "--namespace", "platform", "--values", "-")
	cmd.Stdin = strings.NewReader(values)
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

// objects has each rendered object as YAML with sorted keys, by KIND/NAMESPACE/NAME.
func objects(t *testing.T, values string) map[string]string {
	t.Helper()
	g, found := NewWithT(t), map[string]string{}
	rendered, err := render(values)
	g.Expect(err).NotTo(HaveOccurred(), rendered)
	for document := range strings.SplitSeq(rendered, "\n---\n") {
		var whole map[string]any
		var object struct {
			Kind     string
			Metadata struct{ Namespace, Name string }
		}
		g.Expect(yaml.UnmarshalStrict([]byte(document), &whole)).To(Succeed(), document)
		g.Expect(yaml.Unmarshal([]byte(document), &object)).To(Succeed())
		sorted, err := yaml.Marshal(whole)
		g.Expect(err).NotTo(HaveOccurred())
		key := object.Kind + "/" + object.Metadata.Namespace + "/" + object.Metadata.Name
		g.Expect(found).NotTo(HaveKey(key))
		found[key] = string(sorted)
	}
	return found
}

func TestItRendersTheSameTwiceAndHoldsNoSecret(t *testing.T) {
	g := NewWithT(t)
	for _, values := range []string{"{}", everything} {
		first, err := render(values)
		g.Expect(err).NotTo(HaveOccurred(), first)
		g.Expect(render(values)).To(Equal(first))
		g.Expect(objects(t, values)).NotTo(HaveKey(HavePrefix("Secret/")))
		g.Expect(strings.Contains(first, "datapipelines-system")).To(BeFalse(), "a namespace is not the release's")
	}
}

func TestEachOptionReachesItsObject(t *testing.T) {
	g, rendered := NewWithT(t), objects(t, everything)
	for key, texts := range map[string][]string{
		"Ingress/platform/datapipelines-api":               {"host: dp.example.com", "secretName: dp-tls", "ingressClassName: nginx"},
		"Ingress/platform/datapipelines-endpoints":         {"host: data.example.com", "service:\n            name: datapipelines-endpoints"},
		"ServiceMonitor/platform/datapipelines-monitoring": {"release: prometheus"},
		"PrometheusRule/platform/datapipelines-monitoring": {"alert: DatapipelinesRecordDown", "{{ $labels.workspace }}"},
		"NetworkPolicy/platform/datapipelines-api":         {"cidr: 10.0.0.0/8", "cidr: 192.0.2.0/24\n    ports:\n    - port: endpoints"},
		"Deployment/platform/datapipelines-manager": {
			"image: team/dp:1", "--namespaces=finance,sales", `"imagePullSecrets":["registry"]`, "team: data", "pool: data", "key: data", "collector",
		},
	} {
		for _, text := range texts {
			g.Expect(rendered[key]).To(ContainSubstring(text), key)
		}
		g.Expect(rendered[key]).NotTo(ContainSubstring("theirs"), "a user's label has replaced the chart's")
	}
}

func TestARecordOfOnesOwnReplacesTheBundledOne(t *testing.T) {
	g, rendered := NewWithT(t), objects(t, "record: {urlSecretRef: {name: ours}}")
	g.Expect(rendered).NotTo(HaveKey(ContainSubstring("postgresql")))
	g.Expect(rendered["Deployment/platform/datapipelines-manager"]).To(And(ContainSubstring("name: ours"), Not(ContainSubstring("postgresql"))))
}

func TestBothServersCanReadTheAuthorityOfARecordOfOnesOwn(t *testing.T) {
	g, rendered := NewWithT(t), objects(t, "record: {urlSecretRef: {name: ours}}")
	for _, server := range []string{"manager", "api"} {
		g.Expect(rendered["Deployment/platform/datapipelines-"+server]).To(And(
			ContainSubstring("mountPath: /etc/record"), ContainSubstring("secretName: ours"),
			ContainSubstring("path: ca.crt"), ContainSubstring("optional: true")), server)
	}
}

func TestTheSchemaRefusesWrongValues(t *testing.T) {
	for values, complaint := range map[string]string{
		"manager: {replica: 3}":       "replica",
		"manager: {replicas: 0}":      "/manager/replicas",
		"namespaces: [Finance]":       "/namespaces/0",
		"executors: {heartbeat: 1d}":  "/executors/heartbeat",
		"ingress: {enabled: true}":    "/ingress/host",
		"image: {pullPolicy: always}": "/image/pullPolicy",
	} {
		printed, err := render(values)
		NewWithT(t).Expect(err).To(HaveOccurred(), values)
		NewWithT(t).Expect(printed).To(ContainSubstring(complaint))
	}
}
