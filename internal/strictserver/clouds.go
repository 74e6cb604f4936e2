package strictserver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"regexp"
	"strings"
)

func (s *Server) pathOf(api string) string {
	switch provider := s.options.Provider; {
	case provider == "bedrock":
		return "/model/{model}/{method}"
	case provider == "vertex":
		return "/publishers/" + map[string]string{"messages": "anthropic", "gemini": "google"}[api] + "/models/{model}"
	case api == "gemini":
		return "/models/{model}"
	}
	return formats[api].path
}

// readAddress takes the model, and whether to stream, from an address that names them.
func (r *Request) readAddress(request *http.Request) error {
	model, method := request.PathValue("model"), request.PathValue("method")
	if method == "" {
		model, method, _ = strings.Cut(model, ":")
	}
	switch r.Model = model; method {
	case "", "invoke", "rawPredict", "generateContent":
	case "invoke-with-response-stream":
		r.Stream = true
	case "streamRawPredict":
		if !strings.Contains(string(r.Body), `"stream":true`) {
			return errors.New("streamRawPredict needs stream in the body too")
		}
	case "streamGenerateContent":
		if r.Stream = true; request.URL.Query().Get("alt") != "sse" {
			return errors.New("without alt=sse the stream is a JSON list")
		}
	default:
		return errors.New("there is no method " + method)
	}
	return nil
}

var awsAuthorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=\w+/(\d{8}/[a-z0-9-]+/bedrock/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$`)

// signedForAWS works Signature Version 4 out anew, from the request as it arrived.
func signedForAWS(request *http.Request, body []byte, secret string) bool {
	given := awsAuthorization.FindStringSubmatch(request.Header.Get("Authorization"))
	if given == nil {
		return false
	}
	scope, names, header := given[1], given[2], request.Header.Clone()
	header.Set("Host", request.Host)
	var canonical strings.Builder
	// The path is escaped a second time.
	fmt.Fprint(&canonical, "POST\n", strings.NewReplacer("%", "%25", ":", "%3A").Replace(request.URL.EscapedPath()), "\n\n")
	for name := range strings.SplitSeq(names, ";") {
		fmt.Fprint(&canonical, name, ":", header.Get(name), "\n")
	}
	fmt.Fprintf(&canonical, "\n%s\n%x", names, sha256.Sum256(body))
	signed := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(canonical.String())))
	key := []byte("AWS4" + secret)
	for _, step := range append(strings.Split(scope, "/"), signed) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(step))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key) == given[3]
}

// eventStream is AWS's binary framing, in which an error is an exception.
func eventStream(events []string) response {
	const stringType = 7
	var body []byte
	for _, event := range events {
		fields, payload := []string{":event-type", "chunk", ":message-type", "event"}, marshal(object{"bytes": []byte(event)})
		if strings.HasPrefix(event, `{"error"`) {
			fields, payload = []string{":exception-type", "internalServerException", ":message-type", "exception"}, `{"message":"Try again."}`
		}
		var headers []byte
		for i := 0; i < len(fields); i += 2 {
			headers = append(append(append(headers, byte(len(fields[i]))), fields[i]...), stringType)
			headers = append(binary.BigEndian.AppendUint16(headers, uint16(len(fields[i+1]))), fields[i+1]...)
		}
		frame := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(payload))), uint32(len(headers)))
		frame = append(append(binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame)), headers...), payload...)
		body = append(body, binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))...)
	}
	return response{status: http.StatusOK, header: http.Header{"Content-Type": {"application/vnd.amazon.eventstream"}}, body: string(body)}
}
