package dispatch

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/executor"
)

func TestAnEventThatLacksWhatItsReadersRelyOnIsNotStored(t *testing.T) {
	const started = `"startedAt": "2026-01-31T08:05:00.000000Z"`
	const times = started + `, "finishedAt": "2026-01-31T08:05:01.000000Z"`
	for event, sound := range map[string]bool{
		`{"type": "execution_started"}`:                                                      true,
		`{"type": "node_started", "node": {"id": "a"}}`:                                      true,
		`{"type": "pipeline_completed", "outcome": {"phase": "SUCCEEDED", ` + times + `}}`:   true,
		`{"type": "node_started"}`:                                                           false,
		`{"type": "node_failed"}`:                                                            false,
		`{"type": "pipeline_completed", "outcome": {"phase": "SUCCEEDED"}}`:                  false,
		`{"type": "pipeline_completed", "outcome": {"phase": "SUCCEEDED", ` + started + `}}`: false,
		`{"type": "pipeline_completed", "outcome": {"phase": "RUNNING", ` + times + `}}`:     false,
	} {
		g := NewWithT(t)
		var message executor.Message
		g.Expect(json.Unmarshal([]byte(event), &message.Event)).To(Succeed())
		var pending gathering
		g.Expect(pending.add(message) == nil).To(Equal(sound), event)
		g.Expect(len(pending.Events) > 0).To(Equal(sound), event)
	}
}
