package snapshot

import (
	"bytes"
	"os"
)

// A spool keeps what is written to it for reading again: a little in memory, more in a private
// temporary file.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	const inMemory = 2 << 20
	s.size += int64(len(p))
	if s.file == nil && len(s.memory)+len(p) <= inMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "gitea-mcp-")
		if err != nil {
			return 0, err
		}
		s.file = file
		_ = os.Remove(file.Name()) // so that even a crash leaves nothing; Windows refuses until Close
		if _, err := file.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	return s.file.Write(p)
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file == nil {
		return bytes.NewReader(s.memory).ReadAt(p, offset)
	}
	return s.file.ReadAt(p, offset)
}

func (s *spool) Close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}
