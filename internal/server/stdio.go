package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// stdio is the newline-delimited transport. The SDK's own ends the connection at
// the first bad or oversized line, and drops the replies that are due when its
// input ends. This one answers a bad line and goes on, and drains before it ends.
type stdio struct {
	lines    *lineReader
	refused  func(error)
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()

	mu       sync.Mutex // guards out and due
	out      io.Writer
	due      map[jsonrpc.ID]*exchange
	draining sync.WaitGroup
}

// An exchange is the replies owed to one line: one, or a batch's.
type exchange struct {
	batch     bool
	cancelled bool
	owed      int
	replies   []json.RawMessage
}

func newStdio(in io.Reader, out io.Writer, limit func() int64, refused func(error)) *stdio {
	t := &stdio{lines: newLineReader(in, limit), refused: refused, out: out,
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), due: map[jsonrpc.ID]*exchange{}}
	t.close = sync.OnceFunc(func() { close(t.closed) })
	return t
}

func (t *stdio) Connect(context.Context) (mcp.Connection, error) {
	go t.receive()
	return t, nil
}

func (t *stdio) SessionID() string { return "" }

func (t *stdio) Close() error {
	t.close()
	return nil
}

func (t *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-t.incoming:
		return message, nil
	case <-t.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (t *stdio) receive() {
	defer t.close()
	defer t.draining.Wait()
	for {
		line, err := t.lines.next()
		switch {
		case line.oversized:
			why := tooLarge(t.lines.limit())
			t.refused(why)
			t.refuse(line.id(), jsonrpc.CodeInvalidRequest, why.Error())
		case len(line.head) > 0:
			for _, message := range t.decode(line) {
				select {
				case t.incoming <- message:
				case <-t.closed:
					return
				}
			}
		}
		if err != nil {
			return
		}
	}
}

// decode returns a line's messages and notes the replies that they are owed, or
// refuses the line.
func (t *stdio) decode(line line) []jsonrpc.Message {
	owed := &exchange{batch: line.head[0] == '['}
	parts := []json.RawMessage{line.head}
	if owed.batch && (json.Unmarshal(line.head, &parts) != nil || len(parts) == 0) {
		parts = []json.RawMessage{line.head} // which will not decode
	}
	messages := make([]jsonrpc.Message, len(parts))
	for i, part := range parts {
		var err error
		if messages[i], err = jsonrpc.DecodeMessage(part); err == nil {
			continue
		}
		if json.Valid(line.head) {
			t.refuse(line.id(), jsonrpc.CodeInvalidRequest, "[invalid_argument] The line is not a JSON-RPC 2.0 message. Check its fields.")
		} else {
			t.refuse(nil, jsonrpc.CodeParseError, "[invalid_argument] The line is not JSON. Send one JSON-RPC message on each line.")
		}
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, message := range messages {
		// A subscription is answered only when the connection ends.
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" && t.due[request.ID] == nil {
			t.due[request.ID] = owed
			owed.owed++
			t.draining.Add(1)
		}
	}
	return messages
}

func (t *stdio) refuse(id json.RawMessage, code int64, message string) {
	reply := refusal(id, code, message)
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.send(reply) // a broken output shows at the next real reply
}

func (t *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	encoded, err := encode(message)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	response, ok := message.(*jsonrpc.Response)
	if !ok || t.due[response.ID] == nil {
		return t.send(encoded)
	}
	owed := t.due[response.ID]
	delete(t.due, response.ID)
	defer t.draining.Done()
	if owed.cancelled && !owed.batch {
		return nil
	}
	if !owed.batch {
		return t.send(encoded)
	}
	if owed.replies = append(owed.replies, encoded); len(owed.replies) < owed.owed {
		return nil
	}
	if encoded, err = json.Marshal(owed.replies); err != nil {
		return err
	}
	return t.send(encoded)
}

// DropResponse is how the SDK says that the client has cancelled a call, which
// then gets no reply.
func (t *stdio) DropResponse(id jsonrpc.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if owed := t.due[id]; owed != nil {
		owed.cancelled = true
	}
}

// encode spares a result, which is JSON already, a second scan.
func encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	return slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), bytes.TrimSpace(response.Result), []byte("}")), err
}

func (t *stdio) send(encoded []byte) error {
	_, err := t.out.Write(append(bytes.TrimSpace(encoded), '\n'))
	return err
}
