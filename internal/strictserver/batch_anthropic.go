package strictserver

import (
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
)

func (s *Server) createAnthropicJob(request *http.Request) response {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return dropped
	}
	var order struct {
		Requests []line `json:"requests"`
	}
	if err := json.Unmarshal(body, &order, json.RejectUnknownMembers(true)); err != nil {
		return s.refuse(err.Error())
	}
	if err := s.checkLines(order.Requests, len(body), 100_000, 256e6); err != nil {
		return s.refuse(err.Error())
	}
	return s.submit(new(job), order.Requests, "messages", request.Header, s.anthropicJob)
}

func (r result) anthropicType() string {
	switch r.status {
	case http.StatusOK:
		return "succeeded"
	case expired.status:
		return "expired"
	}
	return "errored"
}

func (s *Server) anthropicJob(j *job) object {
	counts := map[string]int{"processing": len(j.Lines), "succeeded": 0, "errored": 0, "canceled": 0, "expired": 0}
	described := object{"id": j.ID, "type": "message_batch", "created_at": j.created, "processing_status": "in_progress", "request_counts": counts}
	if described["cancel_initiated_at"] = nil; j.cancelled {
		described["cancel_initiated_at"] = j.created
	}
	if j.ended {
		described["processing_status"], described["results_url"] = "ended", s.URL+"/messages/batches/"+j.ID+"/results"
		counts["processing"], counts["canceled"] = 0, len(j.Lines)-len(j.results)
		for _, r := range j.results {
			counts[r.anthropicType()]++
		}
	}
	return described
}

func (s *Server) anthropicResults(j *job) response {
	if !j.ended {
		return s.refuse("the batch has not ended")
	}
	var lines []object
	for _, r := range j.results {
		outcome := object{"type": r.anthropicType()}
		if field := map[string]string{"succeeded": "message", "errored": "error"}[r.anthropicType()]; field != "" {
			outcome[field] = r.value()
		}
		lines = append(lines, object{"custom_id": r.customID, "result": outcome})
	}
	return response{status: http.StatusOK, body: string(jsonLines(lines))}
}

func (s *Server) deleteAnthropicJob(seen *job) response {
	if !seen.ended {
		return s.refuse("the batch has not ended")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range s.jobs {
		j.deleted = j.deleted || j.ID == seen.ID
	}
	return success(object{"id": seen.ID, "type": "message_batch_deleted"})
}
