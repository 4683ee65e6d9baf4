package forgetest

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

type artifactRequest struct {
	Run     string `json:"workflowRunBackendId"`
	Name    string `json:"name"`
	Version int    `json:"version,omitempty"`
	Size    int    `json:"size,omitempty"`
	Hash    string `json:"hash,omitempty"`
}

// Upload stores the files as an artifact of a running job, as version 4 of upload-artifact does.
func (t *Task) Upload(ctx context.Context, name string, files Files) error {
	archive, err := files.zip()
	if err != nil {
		return err
	}
	run := t.Context.Run.String()
	signedURL, err := t.artifactCall(ctx, "CreateArtifact", artifactRequest{Run: run, Name: name, Version: 4})
	if err != nil {
		return err
	}
	if _, err := send(ctx, http.MethodPut, signedURL+"&comp=block", http.Header{}, archive); err != nil {
		return err
	}
	_, err = t.artifactCall(ctx, "FinalizeArtifact", artifactRequest{
		Run: run, Name: name, Size: len(archive), Hash: fmt.Sprintf("sha256:%x", sha256.Sum256(archive)),
	})
	return err
}

func (t *Task) artifactCall(ctx context.Context, method string, request artifactRequest) (signedURL string, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	header := http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + t.Context.RuntimeToken}}
	if body, err = send(ctx, http.MethodPost, t.runner.forge.URL+"/twirp/github.actions.results.api.v1.ArtifactService/"+method, header, body); err != nil {
		return "", err
	}
	var reply struct{ SignedUploadURL string }
	err = json.Unmarshal(body, &reply)
	return reply.SignedUploadURL, err
}

func (files Files) zip() ([]byte, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(path)
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(w, files[path]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return data.Bytes(), err
}

// Publish adds a version of a generic package. Its one file, NAME.txt, holds the version.
func (a *Account) Publish(ctx context.Context, owner, name, version string) error {
	address, err := url.JoinPath(a.forgeURL, "api/packages", owner, "generic", name, version, name+".txt")
	if err != nil {
		return err
	}
	_, err = send(ctx, http.MethodPut, address, http.Header{"Authorization": {"token " + a.Token}}, []byte(version))
	return err
}

// send returns the reply to a request that has to succeed.
func send(ctx context.Context, method, address string, header http.Header, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: status %d: %s", method, req.URL.Path, resp.StatusCode, reply)
	}
	return reply, err
}
