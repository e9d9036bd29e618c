package script_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

func TestAScriptSeesOnlyTheRunsClock(t *testing.T) {
	g, text := NewWithT(t), giving("type: STRING")
	js := func(body string) string { return evaluate(t, template(t, v1alpha1.JavaScript, body, text), "") }
	jsonata := func(body string) string { return evaluate(t, template(t, v1alpha1.JSONata, body, text), "") }

	g.Expect(js("return [typeof require, typeof process, typeof fetch, typeof setTimeout, Object.keys(globalThis)].join()")).
		To(Equal(`{"output":"undefined,undefined,undefined,undefined,reject"}`))
	g.Expect(js("return new Date().toISOString() + new Date().getTimezoneOffset()")).To(Equal(`{"output":"2026-08-14T09:30:00.000Z0"}`))
	g.Expect(jsonata(`$now() & $base64decode($base64encode("é"))`)).To(Equal(`{"output":"2026-08-14T09:30:00.000Zé"}`))
	g.Expect(js("return `${Math.random()}`")).To(ContainSubstring("no randomness"))
	g.Expect(jsonata("$string($random())")).To(ContainSubstring("no randomness"))

	// A parser that read this file would fail on it.
	notAMap := filepath.Join(t.TempDir(), "not-a-map")
	g.Expect(os.WriteFile(notAMap, []byte("text"), 0o600)).To(Succeed())
	g.Expect(js(`return eval("'unread'\n//# sourceMappingURL=file://` + notAMap + `")`)).To(Equal(`{"output":"unread"}`))
}

func start(ctx context.Context, t *testing.T, language v1alpha1.Language, body string, timeout time.Duration) *script.Process {
	t.Helper()
	process, err := script.Start(ctx, script.Job{Template: template(t, language, body, giving("type: STRING")), CallTimeout: timeout})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(process.Close)
	return process
}

func TestWhatNeverEndsIsStopped(t *testing.T) {
	for body, language := range map[string]v1alpha1.Language{
		"for (;;) try { for (;;); } catch {}":                               v1alpha1.JavaScript,
		`return String(/^(a+)+\1$/.test("a".repeat(60) + "b"))`:             v1alpha1.JavaScript,
		"(function again() { Promise.resolve().then(again) })(); return ''": v1alpha1.JavaScript,
		"($loop := function() { $loop() }; $loop())":                        v1alpha1.JSONata,
	} {
		_, err := start(t.Context(), t, language, body, 500*time.Millisecond).Value()
		NewWithT(t).Expect(fault.CodeOf(err)).To(Equal(fault.ScriptTimeout), "%s: %v", body, err)
	}
}

func TestAMemoryHogFailsAlone(t *testing.T) {
	for _, body := range []string{
		"const all = []; for (;;) all.push('x'.repeat(1e6) + all.length)",
		"const all = new Uint8Array(2 ** 30); for (let i = 0; i < all.length; i += 4096) all[i] = 1; return ''",
		"let s = 'x'; for (;;) s = (s + s).toUpperCase()",
		"return (function deeper() { return deeper() + 1 })()",
		"return JSON.parse('['.repeat(5e6))",
	} {
		_, err := start(t.Context(), t, v1alpha1.JavaScript, body, time.Minute).Value()
		NewWithT(t).Expect(fault.CodeOf(err)).To(Equal(fault.ScriptResourceLimit), "%s: %v", body, err)
	}
	value, err := start(t.Context(), t, v1alpha1.JavaScript, "for (let i = 0; i < 1000; i++) 'x'.repeat(1e6); return 'garbage is free'", time.Minute).Value()
	NewWithT(t).Expect(value.Text, err).To(Equal("garbage is free"))
}

func TestEndingTheContextEndsTheScriptForItsReason(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	process := start(ctx, t, v1alpha1.JavaScript, "for (;;);", time.Hour)
	cancel(fault.NodeTimeout.Errorf("too late"))
	_, err := process.Value()
	NewWithT(t).Expect(fault.CodeOf(err)).To(Equal(fault.NodeTimeout))
}

func TestAHugeMessageIsCut(t *testing.T) {
	_, err := start(t.Context(), t, v1alpha1.JavaScript, `throw "<".repeat(1e6)`, time.Minute).Value()
	NewWithT(t).Expect(err).To(MatchError("line 1: " + strings.Repeat("<", 1989) + "…"))
}
