package google

import (
	"context"
	"encoding/json"
	"sync"
)

// A Prompt is Google's own request for a person's approval of one call.
type Prompt struct {
	Message string
	Form    json.RawMessage // the JSON Schema of the answer
	// Call tells the call from any other, and Name and State go back with the answer.
	Call, Name, State string
}

// An Answer is what a person said to a Prompt, in the terms of MCP's elicitation.
type Answer struct {
	Prompt  Prompt
	Action  string
	Content map[string]any
}

// A Conversation is one command's or one read's dealings with prompts. Remit never
// makes an Answer, and uses each once, for the very call that it was given to.
type Conversation struct {
	// Ask puts a prompt to a person and waits. If it is nil, the first prompt is
	// left open, and the read can be run again with its answer.
	Ask func(Prompt) (answer Answer, given bool)

	// Turn is held through each call once one has prompted, so that a person sees
	// one prompt at a time, and none that an earlier answer has made needless.
	Turn sync.Mutex

	mu                sync.Mutex
	prompted, stopped bool
	open              *Prompt
	given             *Answer
	approved          map[string][]byte // what calls gave that needed an answer
}

type conversationKey struct{}

// With returns a context whose calls to Google take their prompts to c.
func (c *Conversation) With(ctx context.Context) context.Context {
	return context.WithValue(ctx, conversationKey{}, c)
}

// ConversationOf returns the context's Conversation, or else one with nobody to ask.
func ConversationOf(ctx context.Context) *Conversation {
	if c, ok := ctx.Value(conversationKey{}).(*Conversation); ok {
		return c
	}
	return &Conversation{}
}

func (c *Conversation) locked() (unlock func()) {
	c.mu.Lock()
	return c.mu.Unlock
}

// Prompted reports whether a person is being asked, or has been.
func (c *Conversation) Prompted() bool {
	defer c.locked()()
	return c.prompted
}

// Resume returns what an earlier run of the read got for a call, or else the answer that waits for it, if any.
func (c *Conversation) Resume(call string) (result []byte, answer *Answer) {
	defer c.locked()()
	if c.given != nil && c.given.Prompt.Call == call {
		answer, c.given = c.given, nil
	}
	return c.approved[call], answer
}

// Put puts a prompt to the person, and returns nil if there is no answer to be had now.
func (c *Conversation) Put(prompt Prompt) *Answer {
	c.mu.Lock()
	asking := c.Ask != nil && !c.stopped
	if c.prompted = asking; !asking && !c.stopped && c.open == nil {
		c.open = &prompt
	}
	c.mu.Unlock()
	if !asking {
		return nil
	}
	answer, given := c.Ask(prompt)
	if !given {
		c.Stop()
		return nil
	}
	answer.Prompt = prompt
	return &answer
}

// Stop ends the asking, since the person has said no.
func (c *Conversation) Stop() {
	defer c.locked()()
	c.stopped = true
}

// Keep saves what an approved call gave, so that running the read again does not ask again.
func (c *Conversation) Keep(call string, result []byte) {
	defer c.locked()()
	if c.Ask != nil {
		return
	}
	if c.approved == nil {
		c.approved = map[string][]byte{}
	}
	c.approved[call] = result
}

// Open returns the prompt that has been left open, or nil.
func (c *Conversation) Open() *Prompt {
	defer c.locked()()
	return c.open
}

// Reply gives the answer to the open prompt, for the next run of the read.
func (c *Conversation) Reply(action string, content map[string]any) {
	defer c.locked()()
	c.given, c.open = &Answer{*c.open, action, content}, nil
}
