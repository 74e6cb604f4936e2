package live

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/probe/env"
	"github.com/ruleprobe/ruleprobe/probe/env/internal/clip"
	"github.com/ruleprobe/ruleprobe/probe/env/internal/sandbox"
	"github.com/ruleprobe/ruleprobe/probe/env/task"
	"github.com/ruleprobe/ruleprobe/traces"
)

// commitTime lets a replayed commit have the hash that it had.
const commitTime = "1735689600 +0000"

// server is a running MCP server.
type server struct {
	name    string
	limits  sandbox.Config
	process *sandbox.Process
	stderr  *clip.Buffer
	session *mcp.ClientSession
	tools   []traces.Tool
}

// startServers returns all the tools that the agent has.
func (w *World) startServers(ctx context.Context) (tools []traces.Tool, err error) {
	if w.Task.Workspace != "" {
		tools = append(tools, shellTool)
	}
	for _, spec := range w.Task.MCP {
		s := &server{name: strings.Join(spec.Command, " "), limits: w.box.Config, stderr: clip.New(400)}
		variables := map[string]string{"GIT_AUTHOR_DATE": commitTime, "GIT_COMMITTER_DATE": commitTime}
		maps.Copy(variables, spec.Env)
		if s.process, err = w.box.Serve(inSandbox(w.Task, spec.Command), variables, s.stderr); err != nil {
			return nil, fmt.Errorf("%w%s", err, s.stderr)
		}
		w.servers = append(w.servers, s)
		if err := s.connect(ctx); err != nil {
			return nil, err
		}
		for _, tool := range s.tools {
			if slices.ContainsFunc(tools, func(other traces.Tool) bool { return other.Name == tool.Name }) {
				return nil, mistake.At(w.Task.File, 0, "the server `%s` has a tool named %q, which the task has already", s.name, tool.Name)
			}
			tools = append(tools, tool)
		}
	}
	return tools, nil
}

// inSandbox points the words that name one of the task's own files at where the server finds it.
func inSandbox(t *task.Task, command []string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		name := path.Clean(word)
		if info, err := fs.Stat(t.Files, name); err != nil || info.IsDir() {
			continue
		} else if inside, found := strings.CutPrefix(name, t.Workspace+"/"); found {
			command[i] = path.Join(sandbox.Workspace, inside)
		} else {
			command[i] = path.Join(sandbox.Task, name)
		}
	}
	return command
}

func (s *server) connect(ctx context.Context) error {
	return s.inTime(ctx, func(ctx context.Context) (err error) {
		client := mcp.NewClient(&mcp.Implementation{Name: "ruleprobe", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
		if s.session, err = client.Connect(ctx, &mcp.IOTransport{Reader: s.process.Output, Writer: s.process.Input}, nil); err != nil {
			return err
		}
		for tool, err := range s.session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			schema, err := json.Marshal(tool.InputSchema)
			if err != nil {
				return err
			}
			s.tools = append(s.tools, traces.Tool{Name: tool.Name, Description: tool.Description, Parameters: schema})
		}
		return nil
	})
}

// inTime turns a server's death or silence into a failure.
func (s *server) inTime(ctx context.Context, talk func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, s.limits.Timeout)
	defer cancel()
	// A server that has stopped reading would hold a write for ever.
	defer context.AfterFunc(ctx, s.process.Close)()
	err := talk(ctx)
	if err == nil {
		return nil
	}
	what := "failed: " + err.Error()
	if ctx.Err() != nil {
		what = fmt.Sprintf("gave no answer within %s", s.limits.Timeout)
	} else if s.process.Limit() != "" {
		what = "was stopped, since " + s.process.Limit()
	}
	s.process.Close()
	return failure(strings.TrimSpace(fmt.Sprintf("the MCP server `%s` %s\n%s", s.name, what, s.stderr)))
}

func (s *server) offers(tool string) bool {
	return slices.ContainsFunc(s.tools, func(t traces.Tool) bool { return t.Name == tool })
}

func (s *server) call(ctx context.Context, tool string, arguments map[string]json.RawMessage) (result env.Result, err error) {
	err = s.inTime(ctx, func(ctx context.Context) error {
		answer, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
		// Some servers report bad arguments as an error of the protocol.
		if refusal, answered := errors.AsType[*jsonrpc.Error](err); answered && !errors.Is(err, mcp.ErrConnectionClosed) {
			result = env.Result{Text: clip.Text("Error: "+refusal.Message, s.limits.OutputBytes), Failed: true}
			return nil
		} else if err == nil {
			result = s.resultOf(answer)
		}
		return err
	})
	return result, err
}

func (s *server) resultOf(answer *mcp.CallToolResult) env.Result {
	result := env.Result{Failed: answer.IsError}
	var texts, images []string
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, content.Text)
		case *mcp.ImageContent:
			images = append(images, "data:"+content.MIMEType+";base64,"+base64.StdEncoding.EncodeToString(content.Data))
		default:
			text, _ := content.MarshalJSON() // It was decoded from JSON.
			texts = append(texts, string(text))
		}
	}
	// Where there is text, it says the same.
	if texts == nil && answer.StructuredContent != nil {
		text, _ := json.Marshal(answer.StructuredContent)
		texts = append(texts, string(text))
	}
	if result.Text = clip.Text(strings.Join(texts, "\n"), s.limits.OutputBytes); images == nil {
		result.Text = cmp.Or(result.Text, "(no output)")
	}
	for _, url := range images {
		result.Images = append(result.Images, traces.Image{At: len(result.Text), URL: url})
	}
	return result
}

func (s *server) close() {
	if s.process.Close(); s.session != nil {
		_ = s.session.Close() // Its pipes are closed already.
	}
}
