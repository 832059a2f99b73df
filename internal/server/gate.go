// Package server is the assistant's side: the MCP transport, and the gate that
// every call passes. It may not import package approve.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"

	"remit/internal/audit"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/home"
	"remit/internal/policy"
	"remit/internal/store"
	"remit/internal/tools"
	"remit/internal/workspace"
)

const (
	// maxCalls is how many calls run at once, over stdio or for each token. The rest
	// wait, within their deadlines.
	maxCalls = 16
	// maxOverrun is how long past its deadline a handler is waited for. That is time enough to
	// return a partial result, but a disk that has stopped answering cannot hold the call.
	maxOverrun = engine.Grace + time.Second
)

// Options says whom a gate serves, and what.
type Options struct {
	Actor    audit.Actor
	Tools    []tools.Tool
	Toolsets []string           // overrides the configuration's, if set
	Narrow   policy.Declaration // serves only these workspaces, if any
	// NoDeadline lifts the deadline, for a person who can press Ctrl-C.
	NoDeadline bool
	Logger     *slog.Logger

	// These come from the person's side, and may be nil.
	OpenBrowser OpenBrowser
	App         App
}

// A Gate does what every call needs, once: the pin check, the allow lists, the
// deadline, the concurrency limit, panic recovery, the size cap and the audit row.
type Gate struct {
	home *home.Home
	Options
	slots    chan struct{} // holds one value for each call that is running
	openings *rate.Limiter // of the browser

	// Over HTTP, each token and each person has a gate of its own.
	caller
	revoked <-chan struct{} // closed when the token is revoked or the person removed; nil over stdio
	metrics *metrics        // nil over stdio
}

// NewGate returns a gate to the workspaces of h.
func NewGate(h *home.Home, options Options) *Gate {
	g := &Gate{home: h, Options: options, slots: make(chan struct{}, maxCalls), openings: newOpenings()}
	g.Tools = g.withAppTool()
	return g
}

// forCaller returns the gate of one token or person, whose calls are cancelled when revoked is closed.
// It has its own limit on calls at once, so a busy caller delays only itself.
func (g *Gate) forCaller(revoked <-chan struct{}, who caller) *Gate {
	gate := NewGate(g.home, g.Options)
	gate.caller = who
	gate.revoked = revoked
	gate.metrics = g.metrics
	return gate
}

// ErrUnknownTool is wrapped by the error for a tool that does not exist.
var ErrUnknownTool = errors.New("unknown tool")

// A Request is one call of a tool.
type Request struct {
	Tool      string
	Arguments json.RawMessage
	Progress  func(done int, what string) // may be nil

	HasApp    bool          // the client can show Remit's MCP App
	Reviewing tools.PlanRef // see tools.Call
}

// Call runs a tool and returns its result. Every call gets an audit row, however it ends, and if
// the row cannot be written no result is returned.
func (g *Gate) Call(ctx context.Context, request Request) (tools.Output, error) {
	end := g.call(ctx, request)
	return end.output, end.err
}

// call is Call, and also returns the audit entry.
func (g *Gate) call(ctx context.Context, request Request) callResult {
	if request.Progress == nil {
		request.Progress = func(int, string) {}
	}
	if g.revoked != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		go func() {
			select {
			case <-g.revoked:
				cancel()
			case <-ctx.Done():
			}
		}()
	}

	count := g.metrics.beginCall(g.Tools, request.Tool)
	end := g.admit(ctx, g.beginEntry(request.Tool), request)
	if err := g.closeEntry(end.entry, end.err); err != nil {
		end = callResult{entry: end.entry, err: err}
	}
	count(end)
	return end
}

// beginEntry starts the audit entry of an action by the gate's caller.
func (g *Gate) beginEntry(action string) audit.Entry {
	entry := g.home.Log.Begin(g.Actor, action)
	entry.Principal = g.principal()
	return entry
}

// closeEntry writes an action's audit row and log line. Neither holds arguments.
func (g *Gate) closeEntry(entry audit.Entry, result error) error {
	err := g.home.Log.Close(entry, result)
	outcome, reason := entry.Result(err)
	attributes := []slog.Attr{
		slog.String("correlation_id", entry.CorrelationID),
		slog.String("tool", audit.Scrub(entry.Tool)),
		slog.String("outcome", string(outcome)),
		slog.Int64("duration_ms", g.home.Log.Now().Sub(entry.Began).Milliseconds()),
	}
	level := slog.LevelInfo
	if reason != "" {
		attributes = append(attributes, slog.String("reason_code", reason))
	}
	if fault.Is(err, fault.Internal) {
		level = slog.LevelError
		attributes = append(attributes, slog.String("error", audit.Scrub(err.Error())))
	}
	g.Logger.LogAttrs(context.Background(), level, "call", attributes...)
	return err
}

// A callResult is how a call ended, with the audit entry that its handler filled in.
type callResult struct {
	entry  audit.Entry
	output tools.Output
	forApp json.RawMessage // what the client's MCP App shows, if anything
	err    error
}

// admit checks that the tool is offered, and runs it within the limits on time and size.
func (g *Gate) admit(ctx context.Context, entry audit.Entry, request Request) callResult {
	tool, known := tools.Find(g.Tools, entry.Tool)
	if !known || tool.Effect == tools.Decides && !request.HasApp {
		return callResult{entry: entry, err: g.unknownToolError(ctx, entry.Tool)}
	}
	set, err := g.workspaces()
	if err != nil && tool.Effect == tools.OpensBrowser && g.canOpenBrowser() {
		// The page is where a person mends the configuration, so it can be opened with no workspace to reach.
		set, err = workspace.Set{Policy: policy.Default(g.home.Dir)}, nil
	}
	if err == nil && !g.offers(set, tool) {
		err = g.notOfferedError(set, tool)
	}
	if err != nil {
		if set.Policy.ServesTeam() {
			err = reviewPage{gate: g, public: set.Policy.HTTP.URL}.forTeam(err)
		}
		return callResult{entry: entry, err: g.withPageAdvice(err)}
	}

	set.Tool = tool.Policy()
	limits := set.Policy.Limits
	callersCtx := ctx
	deadline := &deadline{without: func() context.Context { return callersCtx }}
	if !g.NoDeadline && tool.Effect != tools.Executes {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limits.CallTimeout)
		defer cancel()
	}

	end := g.await(ctx, deadline, entry, func() callResult { return g.run(ctx, deadline, tool, set, entry, request) })
	if end.err == nil && len(end.output.JSON) > limits.MaxOutputBytes {
		end.err = fault.New(fault.LimitExceeded,
			"The reply would be over %d bytes (limits.max_output_bytes). Ask for less.", limits.MaxOutputBytes)
	}
	return end
}

// await runs a handler once a slot is free, and gives up on one that overruns its deadline. A
// free slot is taken even if ctx has already ended.
func (g *Gate) await(ctx context.Context, deadline *deadline, entry audit.Entry, handle func() callResult) callResult {
	select {
	case g.slots <- struct{}{}:
	default:
		select {
		case g.slots <- struct{}{}:
		case <-ctx.Done():
			err := fault.New(fault.Timeout, "Too many calls are running. Try again with fewer at once.")
			return callResult{entry: entry, err: err}
		}
	}

	ended := make(chan callResult, 1)
	go func() {
		defer func() { <-g.slots }()
		ended <- handle()
	}()
	select {
	case end := <-ended:
		return end
	case <-ctx.Done():
	}
	if deadline.lifted.Load() {
		select {
		case end := <-ended:
			return end
		case <-deadline.without().Done():
		}
	}

	select {
	case end := <-ended:
		return end
	case <-time.After(maxOverrun):
		return callResult{entry: entry, err: ctx.Err()}
	}
}

// run calls the tool's handler, and turns a panic into an error for that one call.
func (g *Gate) run(
	ctx context.Context, deadline *deadline, tool tools.Tool, set workspace.Set, entry audit.Entry, request Request,
) (end callResult) {
	end.entry = entry
	session := g.home.Session(set, &end.entry)
	page := reviewPage{gate: g, public: set.Policy.HTTP.URL}
	if request.HasApp && g.decidesInApp(set.Policy) {
		page.inChat = func(p store.Proposal) bool { return g.App.CanApprove(session, p) }
	}
	call := &tools.Call{
		LimitedSession: session.Limited(),
		Progress:       request.Progress,
		LiftDeadline:   deadline.lift,
		Command:        page.command,
		Page:           page,
		Reviewing:      request.Reviewing,
	}
	defer call.Finish()
	defer func() {
		if panicked := recover(); panicked != nil {
			g.Logger.Error("panic",
				"correlation_id", entry.CorrelationID,
				"value", audit.Scrub(fmt.Sprint(panicked)),
				"stack", string(debug.Stack()))
			end.err = fault.New(fault.Internal,
				"%s hit a bug in Remit. Other calls still work; please report the log lines for %s.", tool.Name,
				entry.CorrelationID)
		}
	}()
	end.output, end.err = tool.Run(ctx, call, request.Arguments)
	if end.err != nil {
		end.err = page.forTeam(g.withPageAdvice(end.err))
	} else if request.HasApp {
		end.forApp = g.showInApp(ctx, tool, call)
	}
	return end
}
