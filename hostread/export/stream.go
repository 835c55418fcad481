package export

import (
	"runtime"
	"sync"

	"github.com/dbgbuf/dbgbuf/hostread"
)

// Workers take turns at parts of a view, and each may run a few chunks ahead of the
// writer. That bounds memory however large a part or a record is.
const (
	partRecords = 8 << 10
	chunkBytes  = 128 << 10
	chunksAhead = 16
	maxWorkers  = 8
)

// chunk is rows on their way from a worker to the writer.
type chunk struct {
	data     []byte
	records  int
	ownLine  bool // its first bytes must start a line
	endsPart bool
	err      error
}

var chunks = sync.Pool{New: func() any { return &chunk{data: make([]byte, 0, chunkBytes+chunkBytes/8)} }}

func newChunk() *chunk {
	c := chunks.Get().(*chunk)
	*c = chunk{data: c.data[:0]}
	return c
}

// formatFunc makes the row format of a sheet. It is called by each worker that needs one.
type formatFunc func(*Sheet) rowFormat

// stream writes the view's records that belong to the sheets, in the view's order.
func (o *output) stream(view hostread.View, sheets []Sheet, format formatFunc) error {
	sheets = withRecords(sheets)
	if len(sheets) == 0 {
		return o.err
	}
	if len(sheets) == 1 {
		view = sheets[0].View
	}
	job := job{sheets: map[*hostread.Table]*Sheet{}, idle: idleColumns(sheets), format: format, stop: make(chan struct{})}
	for i := range sheets {
		job.sheets[sheets[i].Table] = &sheets[i]
	}
	parts := view.Split(countRecords(sheets)/partRecords + 1)
	queues := make([]chan *chunk, min(len(parts), runtime.GOMAXPROCS(0), maxWorkers))

	// The capture may be closed as soon as this returns.
	var group sync.WaitGroup
	defer group.Wait()
	defer close(job.stop)
	for k := range queues {
		queues[k] = make(chan *chunk, chunksAhead)
		w := worker{job: &job, queue: queues[k], writers: map[*hostread.Table]*rowWriter{}}
		group.Go(func() {
			for i := k; i < len(parts) && w.encode(parts[i]); {
				i += len(queues)
			}
		})
	}
	for i := 0; i < len(parts); {
		c := <-queues[i%len(queues)]
		if c.err != nil {
			return c.err
		}
		if c.ownLine && o.midLine {
			o.printf("\n")
		}
		_, _ = o.Write(c.data) // advance returns the error
		if err := o.advance(c.records); err != nil {
			return err
		}
		if c.endsPart {
			i++
		}
		chunks.Put(c)
	}
	return nil
}

// job is what the workers of one stream share.
type job struct {
	sheets map[*hostread.Table]*Sheet
	idle   map[string]bool
	format formatFunc
	stop   chan struct{}
}

type worker struct {
	*job
	queue   chan *chunk
	writers map[*hostread.Table]*rowWriter
	order   []*rowWriter // of each record of the batch; nil for one that is left out
	active  []*rowWriter
	memory  arena
}

// encode sends the rows of one part, and reports whether to go on.
func (w *worker) encode(part hostread.View) bool {
	c := newChunk()
	for batch, err := range part.Batches() {
		if c.err = err; err != nil {
			break
		}
		only, i := w.load(batch), 0
		for r := range batch.Records() {
			rows := only
			if rows == nil {
				if rows, i = w.order[i], i+1; rows == nil {
					continue
				}
			}
			if n := len(c.data); rows.ownLine && n == 0 {
				c.ownLine = true
			} else if rows.ownLine && c.data[n-1] != '\n' {
				c.data = append(c.data, '\n')
			}
			c.data = rows.append(c.data, r)
			if c.records++; len(c.data) >= chunkBytes {
				if !w.send(c) {
					return false
				}
				c = newChunk()
			}
		}
	}
	c.endsPart = true
	return w.send(c)
}

func (w *worker) send(c *chunk) bool {
	select {
	case w.queue <- c:
		return true
	case <-w.stop:
		return false
	}
}

// load hands a batch to the writers of its tables. It returns the writer if the job has
// only one, and otherwise fills w.order.
func (w *worker) load(batch *hostread.Batch) *rowWriter {
	w.memory = w.memory[:0]
	if len(w.sheets) == 1 {
		for table := range w.sheets {
			rows := w.writer(table)
			rows.load(batch, &w.memory)
			return rows
		}
	}
	w.order, w.active = w.order[:0], w.active[:0]
	var table *hostread.Table
	var rows *rowWriter
	for r := range batch.Records() {
		if next := r.Site().Table; next != table {
			table, rows = next, w.writer(next)
		}
		if w.order = append(w.order, rows); rows != nil {
			if rows.batch.Len() == 0 {
				w.active = append(w.active, rows)
			}
			rows.batch.Add(r)
		}
	}
	for _, rows := range w.active {
		rows.load(&rows.batch, &w.memory)
		rows.batch.Reset()
	}
	return nil
}

func (w *worker) writer(table *hostread.Table) *rowWriter {
	rows, known := w.writers[table]
	if !known && w.sheets[table] != nil {
		rows = &rowWriter{rowFormat: w.format(w.sheets[table])}
		for i := range rows.cells {
			c := &rows.cells[i]
			c.idle = c.column != nil && w.idle[c.column.Name]
		}
		w.writers[table] = rows
	}
	return rows
}
