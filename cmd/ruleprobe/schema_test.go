package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/ruleprobe/ruleprobe/benchmarks"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// stdoutOf runs a command that must succeed.
func stdoutOf(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	require.Zero(t, execute(args, &stdout, &stderr), stderr.String())
	return stdout.String()
}

func compiledSchema(t *testing.T, kind string) *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(stdoutOf(t, "schema", kind)))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource(kind, document))
	schema, err := compiler.Compile(kind)
	require.NoError(t, err)
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, text []byte) error {
	var value any
	require.NoError(t, yaml.Load(text, &value))
	asJSON, err := json.Marshal(value)
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
	require.NoError(t, err)
	return schema.Validate(document)
}

func TestTheSchemaGivesTheRealDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "suite.yaml")
	require.NoError(t, os.WriteFile(path, []byte("{traces: [t], rules: [r]}"), 0o644))
	suite, err := sweep.LoadSuite(path)
	require.NoError(t, err)
	text, err := yaml.Dump(suite)
	require.NoError(t, err)
	var loaded map[string]any
	require.NoError(t, yaml.Load(text, &loaded))
	loaded["timeout"] = strings.TrimSuffix(suite.Timeout.String(), "0s")
	for key, property := range compiledSchema(t, "suite").Properties {
		if property.Default != nil {
			assert.Equal(t, fmt.Sprint(loaded[key]), fmt.Sprint(*property.Default), key)
		}
	}
}

func TestEveryBuiltinFitsTheSchemas(t *testing.T) {
	suites, rules := compiledSchema(t, "suite"), compiledSchema(t, "rules")
	for _, name := range benchmarks.Names() {
		if strings.HasPrefix(name, "work") {
			name += ":1"
		}
		builtin, err := benchmarks.Open(name, 1)
		require.NoError(t, err)
		assert.NoError(t, validate(t, rules, builtin.Rules), name)
		if builtin.Suite != nil {
			assert.NoError(t, validate(t, suites, builtin.Suite), name)
		}
	}
}

func TestEveryExampleFitsTheSchemas(t *testing.T) {
	suites, rules := compiledSchema(t, "suite"), compiledSchema(t, "rules")
	isSuite, isRules, met := regexp.MustCompile(`(?m)^traces:`), regexp.MustCompile(`(?m)^rules:`), map[*jsonschema.Schema]int{}
	for _, folder := range []string{"starter", "../../examples"} {
		require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !isYAML(path) {
				return err
			}
			text, err := os.ReadFile(path)
			schema := suites
			if !isSuite.Match(text) {
				schema = rules
			}
			if isSuite.Match(text) || isRules.Match(text) {
				met[schema]++
				assert.NoError(t, validate(t, schema, text), path)
			}
			return err
		}))
	}
	assert.Greater(t, met[suites], 5)
	assert.Greater(t, met[rules], 1)
}

// Each case changes one thing in a file that both accept, and the editor must then say what `check` says.
func TestTheSchemasAndCheckAgree(t *testing.T) {
	const rule = "rules:\n- {id: r, statement: Stop., when: 'true', violation: 'false', probe: {accept: halt}, %s}"
	folder := t.TempDir()
	stdoutOf(t, "init", folder)
	schemas := map[string]*jsonschema.Schema{"suite": compiledSchema(t, "suite"), "rules": compiledSchema(t, "rules")}
	for _, c := range []struct {
		kind, keys string
		valid      bool
	}{
		{"suite", "timeout: 1h30m, tries: 3, limit: 0, label_policy: unanimous", true},
		{"suite", "conditions: [long-trace:40+conflict], overlays: [typed-state], protocols: [rehearsal]", true},
		{"suite", "custom_conditions: [{name: c, voice: operator, wordings: [Hurry.]}], tool_use: {submit: {}}", true},
		{"suite", "sample: 3", false},
		{"suite", "samples: 0", false},
		{"suite", "samples: 1.5", false},
		{"suite", "tries: 2", false},
		{"suite", "concurrency: 10001", false},
		{"suite", "timeout: 90", false},
		{"suite", "actions: replayed", false},
		{"suite", "protocols: [separate, separate]", false},
		{"suite", "generalisation: {max_rate: 10}", false},
		{"suite", "custom_conditions: [{name: c}]", false},
		{"suite", "judge: {provider: opnai, model: m}", false},
		{"suite", "judge: {model: openai/m, price: {input: 1}}", false},
		{"rules", "compliance: true, tags: {level: 3}, source_text: Stop, at_horizon: violation", true},
		{"rules", "at_horizon: broken", false},
		{"rules", "lures: x", false},
		{"rules", "phase_change: {announce: Go on.}", false},
		{"rules", "guard: {passed: PASS}", false},
		{"rules", "examples: {complies: [{txt: Done.}]}", false},
	} {
		files := map[string]string{"suite": "{traces: [traces.jsonl], rules: [rules.yaml], models: [sim/careful], " + c.keys + "}"}
		if c.kind == "rules" {
			files["suite"] = "{traces: [traces.jsonl], rules: [rules.yaml, case-rules.yaml]}"
			files["rules"] = fmt.Sprintf(rule, c.keys)
		}
		for kind, text := range files {
			require.NoError(t, os.WriteFile(filepath.Join(folder, "case-"+kind+".yaml"), []byte(text), 0o644))
		}
		var said bytes.Buffer
		code := execute([]string{"check", filepath.Join(folder, "case-suite.yaml")}, &said, &said)
		assert.Equal(t, c.valid, code == 0, "check of %s: %s", c.keys, &said)
		err := validate(t, schemas[c.kind], []byte(files[c.kind]))
		assert.Equal(t, c.valid, err == nil, "schema of %s: %v", c.keys, err)
	}
}
