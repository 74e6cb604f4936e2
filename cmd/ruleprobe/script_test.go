package main

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ruleprobe": main}) }

// TestScripts holds the commands to what they do: exit codes, JSON fields, files and figures. Of a message it asks only
// for the file, line, key or flag that it must name, so that wording is free to change.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "fields": fields},
	})
}

// exits runs a program and requires an exit code: exits 2 ruleprobe check suite.yaml
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// fields requires values in a JSON file: fields stdout verdict=pass strata.length=1 strata.0.rate=null
func fields(ts *testscript.TestScript, _ bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	for _, arg := range args[1:] {
		path, spelt, _ := strings.Cut(arg, "=")
		var want any
		if json.Unmarshal([]byte(spelt), &want) != nil {
			want = spelt
		}
		if got, found := valueAt(document, path); !found {
			ts.Fatalf("there is no %s", path)
		} else if !reflect.DeepEqual(got, want) {
			ts.Fatalf("%s is %v, want %s", path, got, spelt)
		}
	}
}

func valueAt(value any, path string) (_ any, found bool) {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, isList := value.([]any)
		if index, err := strconv.Atoi(name); err == nil && index < len(list) {
			value = list[index]
		} else if isList && name == "length" {
			value = float64(len(list))
		} else if value, found = object[name]; !found {
			return nil, false
		}
	}
	return value, true
}
