package strictserver

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

func (s *Server) uploadFile(request *http.Request) response {
	file, header, err := request.FormFile("file")
	if err != nil {
		return s.refuse(err.Error())
	}
	text, err := io.ReadAll(file)
	if errors.Join(err, file.Close()) != nil || request.FormValue("purpose") != "batch" || !strings.HasSuffix(header.Filename, ".jsonl") {
		return s.refuse("a batch needs a .jsonl file with the purpose batch")
	}
	if seconds, _ := strconv.Atoi(request.FormValue("expires_after[seconds]")); !(expiry{request.FormValue("expires_after[anchor]"), seconds}).outlastsAJob() {
		return s.refuse("the file needs an expiry, from a day to 30 days")
	}
	id := "file-" + rand.Text()
	s.storeFile(id, text)
	return success(object{"id": id, "object": "file", "bytes": len(text), "purpose": "batch"})
}

type expiry struct {
	Anchor  string `json:"anchor"`
	Seconds int    `json:"seconds"`
}

func (e expiry) outlastsAJob() bool {
	const day = 24 * 60 * 60
	return e.Anchor == "created_at" && e.Seconds > day && e.Seconds <= 30*day
}

func (s *Server) deleteFile(request *http.Request) response {
	id := request.PathValue("id")
	if s.file(id) == nil {
		return notFound
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[id] = nil
	return success(object{"id": id, "object": "file", "deleted": true})
}

// storeFile does not bring back a file that was deleted.
func (s *Server) storeFile(id string, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.files[id]; !known {
		s.files[id] = text
	}
}

func (s *Server) file(id string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[id]
}

func (s *Server) downloadFile(request *http.Request) response {
	if text := s.file(request.PathValue("id")); text != nil {
		return response{status: http.StatusOK, body: string(text)}
	}
	return notFound
}

func (s *Server) createOpenAIJob(request *http.Request) response {
	var order struct {
		File     string `json:"input_file_id"`
		Endpoint string `json:"endpoint"`
		Window   string `json:"completion_window"`
		Metadata object `json:"metadata"`
		Expiry   expiry `json:"output_expires_after"`
	}
	if err := json.UnmarshalRead(request.Body, &order); err != nil {
		return s.refuse(err.Error())
	}
	api := map[string]string{"/v1/chat/completions": "chat", "/v1/responses": "responses"}[order.Endpoint]
	if api == "" || order.Window != "24h" || !order.Expiry.outlastsAJob() {
		return s.refuse("the endpoint, the completion_window or output_expires_after is not valid")
	}
	var lines []line
	models, text := map[string]bool{}, s.file(order.File)
	for spelt := range bytes.Lines(text) {
		var l line
		var body struct {
			Model string `json:"model"`
		}
		if json.Unmarshal(spelt, &l) != nil || json.Unmarshal(l.Body, &body) != nil || l.Method != http.MethodPost || l.URL != order.Endpoint {
			return s.refuse("each line must be a POST to the batch's endpoint")
		}
		lines, models[body.Model] = append(lines, l), true
	}
	if len(models) > 1 {
		return s.refuse("a batch takes one model")
	}
	if err := s.checkLines(lines, len(text), 50_000, 200e6); err != nil {
		return s.refuse(err.Error())
	}
	return s.submit(&job{metadata: order.Metadata, input: order.File}, lines, api, request.Header, s.openAIJob)
}

func (s *Server) openAIJob(j *job) object {
	counts := object{"total": len(j.Lines), "completed": 0, "failed": 0}
	described := object{"id": j.ID, "object": "batch", "created_at": j.created.Unix(), "metadata": j.metadata, "input_file_id": j.input,
		"status": "in_progress", "request_counts": counts, "output_file_id": nil, "error_file_id": nil, "errors": nil}
	if !j.ended {
		return described
	}
	if described["status"] = "completed"; j.cancelled {
		described["status"] = "cancelled"
	}
	if j.failure != "" {
		described["status"], described["errors"] = "failed", object{"data": []object{{"code": j.failure, "message": "The batch cannot run."}}}
	}
	files := map[string][]object{}
	for _, r := range j.results {
		file := "error_file_id"
		written := object{"id": "request", "custom_id": r.customID, "error": nil, "response": object{"status_code": r.status, "body": r.value()}}
		switch r.status {
		case http.StatusOK:
			file = "output_file_id"
		case expired.status:
			described["status"] = "expired"
			written["response"], written["error"] = nil, object{"code": "batch_expired", "message": "The completion window ran out."}
		}
		files[file] = append(files[file], written)
	}
	for file, lines := range files {
		described[file] = file + "-" + j.ID
		s.storeFile(file+"-"+j.ID, jsonLines(lines))
	}
	counts["completed"], counts["failed"] = len(files["output_file_id"]), len(files["error_file_id"])
	return described
}
