package trial

import (
	"bytes"
	"cmp"
	"io"
	"sync"
)

// A transcript collects both streams of a run, in order.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

type transcribed struct {
	*transcript
	to io.Writer
}

func (t *transcript) beside(to io.Writer) io.Writer { return transcribed{t, cmp.Or(to, io.Discard)} }

func (t transcribed) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text.Write(data)
	return t.to.Write(data)
}
