package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"remit/internal/fault"
)

// A class is the workers that can stand in for each other.
type class struct {
	pdfium      bool
	memoryBytes int64
}

// A process is the parent's end of one worker.
type process struct {
	class
	command *exec.Cmd
	in      *gob.Decoder
	out     *gob.Encoder
	retire  *time.Timer // while it is idle
}

// ErrCrashed is wrapped by the error for a worker that died. Unlike a parser's
// own verdict, it may not happen again.
var ErrCrashed = errors.New("the worker died")

// maxStart is ample for compiling PDFium on a slow machine.
const maxStart = 2 * time.Minute

func start(ctx context.Context, c class, pdfCache string) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if !c.pdfium {
		pdfCache = ""
	}
	p := &process{class: c, command: exec.Command(program, Command, strconv.FormatInt(c.memoryBytes, 10), pdfCache)}
	p.command.Env = []string{} // no credential of the server's
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, fmt.Errorf("starting the document worker: %w", err)
	}
	p.in, p.out = gob.NewDecoder(stdout), gob.NewEncoder(stdin)

	ctx, cancel := context.WithTimeout(ctx, maxStart)
	defer cancel()
	defer context.AfterFunc(ctx, p.kill)()
	var ready toParent
	if err = p.in.Decode(&ready); err == nil && ready.Failure == nil {
		return p, nil
	}
	p.end()
	if err != nil {
		return nil, fmt.Errorf("the document worker did not start: %w", err)
	}
	return nil, ready.Failure
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it may be dead already

// end kills the worker if need be, and returns its exit status.
func (p *process) end() int {
	p.kill()
	_ = p.command.Wait() // the status tells
	return p.command.ProcessState.ExitCode()
}

// errUnsent means that a worker had died before it was given the request.
var errUnsent = errors.New("the worker was gone")

// do runs a request, killing the worker if ctx ends first. An error means that
// the worker has been ended; a parser's failure is in the answer.
func (p *process) do(ctx context.Context, request Request, file io.ReaderAt) (toParent, error) {
	spared := context.AfterFunc(ctx, p.kill)
	answer, err := p.exchange(request, file)
	if spared() && err == nil {
		return answer, nil
	}
	switch status := p.end(); {
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case status == exitMemory:
		return answer, fault.New(fault.LimitExceeded, "It needs more than %d bytes of memory to read (limits.worker_memory_bytes). The operator can raise that.", p.memoryBytes)
	case !errors.Is(err, ErrCrashed):
		return answer, err
	}
	return answer, errors.Join(fault.New(fault.UnsupportedFormat, "The parser crashed on it, so it may be damaged. Other files are not affected."), ErrCrashed)
}

func (p *process) exchange(request Request, file io.ReaderAt) (toParent, error) {
	if p.out.Encode(toWorker{Request: request}) != nil {
		return toParent{}, errUnsent
	}
	for {
		var message toParent
		if p.in.Decode(&message) != nil {
			return message, ErrCrashed
		}
		want := message.Want
		if want.Length == 0 {
			return message, nil
		}
		if want.Length < 0 || want.Length > maxWant || want.Offset < 0 || want.Offset > request.Size {
			return message, ErrCrashed
		}
		bytes := make([]byte, min(want.Length, request.Size-want.Offset))
		n, err := file.ReadAt(bytes, want.Offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return message, err
		}
		if p.out.Encode(toWorker{Bytes: bytes[:n]}) != nil {
			return message, ErrCrashed
		}
	}
}
