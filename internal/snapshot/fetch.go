package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"gitea-mcp/internal/forge"
)

var errNoGit = errors.New("this forge does not serve git over HTTP, with partial clones, to this token")

// fetch asks for objects by git's own protocol, which unlike an archive gives the stored bytes of
// every file, and hands each to visit as it arrives. The caller checks that all it wanted came.
func (s *Store) fetch(ctx context.Context, repo forge.Repo, wants, options []string, visit func(packed) error) error {
	format := formatOf(wants[0])
	var request bytes.Buffer
	pkt := func(line string) { fmt.Fprintf(&request, "%04x%s\n", len(line)+5, line) }
	pkt("command=fetch")
	pkt("object-format=" + format.name)
	request.WriteString("0001")
	for _, id := range wants {
		pkt("want " + id)
	}
	for _, option := range append(options, "ofs-delta", "no-progress", "done") {
		pkt(option)
	}
	request.WriteString("0000")

	body, err := s.forge.UploadPack(ctx, repo, request.Bytes())
	if e, ok := errors.AsType[*forge.Error](err); ok && e.Status != 0 && e.Status < 500 && e.Status != http.StatusTooManyRequests {
		return errNoGit // the caller has just been let in through the API, so this is about git
	}
	if err != nil {
		return err
	}
	defer body.Close()
	reply := bufio.NewReaderSize(body, 64<<10)
	if err := skipToPack(reply); err != nil {
		return err
	}
	if err := readPack(sideband.NewDemuxer(sideband.Sideband64k, reply), format, visit); err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, reply) // lets the connection be used again
	return nil
}

// skipToPack reads the sections before the pack. The library's reader rejects their delimiter.
func skipToPack(reply *bufio.Reader) error {
	for {
		line, err := reply.ReadSlice('\n')
		switch {
		case bytes.HasSuffix(line, []byte("packfile\n")):
			return nil
		case bytes.Contains(line, []byte("ERR ")), errors.Is(err, io.EOF):
			return errNoGit // git ends without a word when it is asked for a filter that is off
		case err != nil:
			return err
		}
	}
}
