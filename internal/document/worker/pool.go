package worker

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// Size is how many requests run at once.
	Size = 4
	// idleFor is how long a worker is kept for the next request.
	idleFor = time.Minute
)

// A Pool starts workers as they are needed, and none before. It is safe for
// concurrent use.
type Pool struct {
	pdfCache string
	slots    chan struct{}
	open     context.Context
	close    context.CancelFunc
	// Workers that load PDFium start one at a time, so that only the first compiles it.
	loading sync.Mutex

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a pool whose workers keep compiled PDFium in pdfCache.
func NewPool(pdfCache string) *Pool {
	p := &Pool{pdfCache: pdfCache, slots: make(chan struct{}, Size)}
	p.open, p.close = context.WithCancel(context.Background())
	return p
}

// Close ends the idle workers, and any that are starting.
func (p *Pool) Close() {
	p.close()
	all := func(*process) bool { return true }
	for w := p.take(all); w != nil; w = p.take(all) {
		w.end()
	}
}

// Do runs a request on file in a worker that may use memoryBytes. If ctx ends
// first, the worker is killed.
func (p *Pool) Do(ctx context.Context, request Request, file io.ReaderAt, memoryBytes int64) (Result, error) {
	for attempt := 0; ; attempt++ {
		w, err := p.acquire(ctx, class{request.Op.needsPDFium(), memoryBytes})
		if err != nil {
			return Result{}, err
		}
		answer, err := w.do(ctx, request, file)
		if err != nil {
			<-p.slots
			if errors.Is(err, errUnsent) && attempt < 2*Size {
				continue
			}
			return Result{}, err
		}
		p.release(w)
		if answer.Failure != nil {
			return Result{}, answer.Failure
		}
		return answer.Result, nil
	}
}

// acquire takes a slot and a worker. One that is still starting when ctx ends
// goes on, for the next request: otherwise a short deadline would never see one.
func (p *Pool) acquire(ctx context.Context, c class) (*process, error) {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if w := p.take(func(w *process) bool { return w.class == c }); w != nil {
		return w, nil
	}
	started, failed := make(chan *process), make(chan error, 1)
	go func() {
		w, err := p.start(c)
		if err != nil {
			<-p.slots
			failed <- err
			return
		}
		select {
		case started <- w:
		case <-ctx.Done():
			p.release(w)
		}
	}()
	select {
	case w := <-started:
		return w, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *Pool) start(c class) (*process, error) {
	if c.pdfium {
		p.loading.Lock()
		defer p.loading.Unlock()
	}
	return start(p.open, c, p.pdfCache)
}

// take removes and returns the most recently used idle worker that fits, or nil.
func (p *Pool) take(fits func(*process) bool) *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, w := range slices.Backward(p.idle) {
		if fits(w) {
			p.idle = slices.Delete(p.idle, i, i+1)
			w.retire.Stop()
			return w
		}
	}
	return nil
}

func (p *Pool) release(w *process) {
	defer func() { <-p.slots }()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		w.end()
		return
	}
	p.idle = append(p.idle, w)
	w.retire = time.AfterFunc(idleFor, func() {
		if p.take(func(other *process) bool { return other == w }) != nil {
			w.end()
		}
	})
}
