//go:build cuda

package gorgonia

import (
	"reflect"
	"runtime"
	"sync"
	"time"

	"gorgonia.org/cu"
)

// How long a signal may lie untaken, with no batch running, before nobody is taken to be
// listening. A worker that has just answered gets longer, in case it has only lost its core.
const (
	firstPatience  = 50 * time.Millisecond
	secondPatience = 2 * time.Second
)

// batch flushes a batched context, if there is one.
//
// Such a context has no call for that. Synchronize only joins the queue; DoWork must not run
// beside a worker's; and MemAlloc, which does wait, hangs if there is no worker. Programs run
// with one, without one, and with one that has returned on an error.
type batch struct {
	mu      sync.Mutex
	context *cu.BatchedContext
}

func (b *batch) flush() {
	if b.context == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A worker that takes a second signal has finished the work of the first.
	if !b.signal(firstPatience) || !b.signal(secondPatience) {
		b.context.DoWork()
	}
}

// signal reports whether a worker took a signal. If none did, it takes the signal back.
func (b *batch) signal(patience time.Duration) bool {
	signals := b.context.WorkAvailable()
	if len(signals) == 0 {
		b.context.Signal()
	}
	start := time.Now()
	for lastRunning := start; len(signals) > 0; {
		switch {
		case time.Since(start) < time.Millisecond:
			runtime.Gosched()
		case b.running():
			lastRunning = time.Now()
			fallthrough
		case time.Since(lastRunning) < patience:
			time.Sleep(100 * time.Microsecond)
		default:
			select {
			case <-signals:
				return false
			default:
			}
		}
	}
	return true
}

// running reports whether DoWork is in the middle of a batch, which lasts as long as any
// kernel that the batch waits for.
func (b *batch) running() bool {
	return reflect.ValueOf(b.context).Elem().FieldByName("queue").Len() > 0
}
