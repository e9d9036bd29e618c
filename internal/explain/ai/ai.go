// Package ai asks Claude to retell a story or a review. It is sent the deterministic one as its start,
// and never replaces it. Nothing is sent unless a person asks.
package ai

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// The environment variables that it reads. The SDK reads ANTHROPIC_BASE_URL.
const (
	keyVariable   = "ANTHROPIC_API_KEY"
	modelVariable = "DP_AI_MODEL"
)

const (
	defaultModel = anthropic.ModelClaudeSonnet5_5
	maxTokens    = 16000
	maxPrompt    = 400_000 // bytes
	patience     = 3 * time.Minute
)

// Cache keeps answers, by names such as cache/ai/HASH.json.
type Cache interface {
	Read(name string) ([]byte, error)
	Write(name string, content []byte) error
}

// Client asks, unless its cache has the answer.
type Client struct {
	messages anthropic.MessageService
	key      string
	model    anthropic.Model
	cache    Cache
}

// Available reports whether there is a key to ask with.
func Available() bool { return os.Getenv(keyVariable) != "" }

// New makes a Client, if one is Available.
func New(cache Cache) (*Client, error) {
	if !Available() {
		return nil, fault.AIUnavailable.Errorf("an AI explanation needs a key of Anthropic's in %s", keyVariable)
	}
	key := os.Getenv(keyVariable)
	return &Client{
		messages: anthropic.NewClient(option.WithAPIKey(key), option.WithRequestTimeout(patience)).Messages,
		key:      key, model: cmp.Or(os.Getenv(modelVariable), defaultModel), cache: cache,
	}, nil
}

// Answered says where an answer came from.
type Answered struct {
	Model  string `json:"model"`
	Cached bool   `json:"cached" doc:"Nothing was sent, since the same question had been answered before."`
}

// ask decodes into answer what the model makes of some material, in the form of a schema.
func (c *Client) ask(ctx context.Context, task, material string, schema map[string]any, answer any) (Answered, error) {
	from := Answered{Model: c.model}
	if len(material) > maxPrompt {
		return from, fault.AITooLarge.Errorf("there are %d bytes to explain, and the most that is sent is %d; ask about a part", len(material), maxPrompt)
	}
	request := anthropic.MessageNewParams{
		Model: c.model, MaxTokens: maxTokens, System: []anthropic.TextBlockParam{{Text: task}},
		Messages:     []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(material))},
		OutputConfig: anthropic.OutputConfigParam{Format: anthropic.JSONOutputFormatParam{Schema: schema}},
	}
	sent, err := json.Marshal(request)
	if err != nil {
		return from, err
	}
	name := fmt.Sprintf("cache/ai/%x.json", sha256.Sum256(sent))
	if kept, err := c.cache.Read(name); err == nil && json.Unmarshal(kept, answer) == nil {
		from.Cached = true
		return from, nil
	}
	text, err := c.send(ctx, request)
	if err != nil {
		return from, err
	}
	if err := json.Unmarshal([]byte(text), answer); err != nil {
		return from, fault.AIFailed.Errorf("the answer of %s is not in the form that was asked for; try again", c.model)
	}
	_ = c.cache.Write(name, []byte(text)) // In a folder that cannot be written, the answer is still worth having.
	return from, nil
}

func (c *Client) send(ctx context.Context, request anthropic.MessageNewParams) (string, error) {
	message, err := c.messages.New(ctx, request)
	if refusal, refused := errors.AsType[*anthropic.Error](err); refused {
		var body struct{ Error struct{ Message string } }
		_ = json.Unmarshal([]byte(refusal.RawJSON()), &body) // Without a message, the status has to do.
		err = fmt.Errorf("status %d: %s", refusal.StatusCode, body.Error.Message)
	}
	if err != nil {
		return "", fault.AIFailed.Errorf("asking %s failed: %s", c.model, fault.Cut(strings.ReplaceAll(err.Error(), c.key, "[key]"), 500))
	}
	if message.StopReason != anthropic.StopReasonEndTurn {
		return "", fault.AIFailed.Errorf("%s did not finish its answer (%s); try again, or name another model in %s", c.model, message.StopReason, modelVariable)
	}
	var text strings.Builder
	for _, block := range message.Content {
		text.WriteString(block.Text)
	}
	return text.String(), nil
}
