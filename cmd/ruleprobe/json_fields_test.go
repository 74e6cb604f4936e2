package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/cmd/ruleprobe/internal/monitorview"
	"github.com/ruleprobe/ruleprobe/cmd/ruleprobe/internal/traceview"
	"github.com/ruleprobe/ruleprobe/internal/flatcsv"
	"github.com/ruleprobe/ruleprobe/labelling"
	"github.com/ruleprobe/ruleprobe/labelling/scan"
	"github.com/ruleprobe/ruleprobe/scoring"
	"github.com/ruleprobe/ruleprobe/scoring/agreement"
	"github.com/ruleprobe/ruleprobe/scoring/audit"
	"github.com/ruleprobe/ruleprobe/scoring/search"
	"github.com/ruleprobe/ruleprobe/scoring/trend"
	"github.com/ruleprobe/ruleprobe/sweep"
)

const (
	jsonFieldsPath = "../../docs/json.md"
	jsonFieldsMark = "<!-- The rest is written from the types: UPDATE_DOCS=1 go test ./cmd/ruleprobe -run JSONFields -->\n"
)

// jsonResults is what each command prints under --format json. report and merge print what run does, and export a table's rows.
var jsonResults = []struct {
	command string
	result  any
}{
	{"run", scoring.Summary{}}, {"score", scoring.Scores{}}, {"trend", trend.Result{}}, {"compare", scoring.Comparison{}},
	{"gate", scoring.Decision{}}, {"history", scoring.History{}}, {"audit", audit.Result{}}, {"agree", agreement.Result{}},
	{"label accuracy", resultOf(labelling.Sample{}.Audit)}, {"traces", traceview.Summary{}}, {"traces with no path", traceview.Found{}}, {"monitor", monitorview.Report{}},
	{"scan", scan.Result{}}, {"find", foundList{}}, {"find --by rule", ruleTotals{}}, {"plan", sizedPlan{}}, {"search", search.Result{}}, {"show", sweep.Shown{}},
}

// jsonObjects describes types as rows of a table. An object is named as its Go type, or by its path if that is internal.
type jsonObjects struct {
	rows  []string
	named map[reflect.Type]string
}

func (o *jsonObjects) describe(t reflect.Type, name string) {
	o.named[t] = name
	at := len(o.rows)
	o.rows = append(o.rows, "")
	o.rows[at] = fmt.Sprintf("| %s | %s |\n", name, strings.Join(o.fields(t, name), ", "))
}

func (o *jsonObjects) fields(t reflect.Type, owner string) (fields []string) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case key == "-" || !field.IsExported() && !field.Anonymous:
		case field.Anonymous && key == "":
			fields = append(fields, o.fields(field.Type, owner)...)
		default:
			key = cmp.Or(key, field.Name)
			text := "`" + key + "`"
			if strings.Contains(options, "omit") {
				text += "?"
			}
			if holds := o.holds(field.Type, owner+"."+key); holds != "" {
				text += " (" + holds + ")"
			}
			fields = append(fields, text)
		}
	}
	return fields
}

// holds names the objects in a value, and is empty for one that has none.
func (o *jsonObjects) holds(t reflect.Type, path string) string {
	switch t.Kind() {
	case reflect.Pointer:
		return o.holds(t.Elem(), path)
	case reflect.Slice, reflect.Map:
		if inner := o.holds(t.Elem(), path); inner != "" {
			return map[reflect.Kind]string{reflect.Slice: "list of ", reflect.Map: "map of "}[t.Kind()] + inner
		}
	case reflect.Struct:
		if strings.HasPrefix(t.Name(), "Section[") {
			strata, _ := t.FieldByName("Strata")
			return "section of " + o.holds(strata.Type.Elem(), path)
		}
		if o.named[t] == "" && (t.Name() == "" || strings.Contains(t.PkgPath(), "/internal")) {
			o.describe(t, path)
		} else if o.named[t] == "" {
			o.describe(t, t.Name())
		}
		return o.named[t]
	}
	return ""
}

func jsonFields() string {
	objects, text := &jsonObjects{named: map[reflect.Type]string{}}, ""
	for _, r := range jsonResults {
		objects.rows = nil
		objects.describe(reflect.TypeOf(r.result), r.command)
		text += fmt.Sprintf("\n## %s\n\n| Object | Fields |\n|---|---|\n%s", r.command, strings.Join(objects.rows, ""))
	}
	return text
}

// fieldsIn lists each field of a page as "object: field".
func fieldsIn(page string) (fields []string) {
	for _, row := range regexp.MustCompile(`(?m)^\| (.*?) \| (.*) \|$`).FindAllStringSubmatch(page, -1) {
		for _, field := range inlineCode.FindAllString(row[2], -1) {
			fields = append(fields, row[1]+": "+field)
		}
	}
	return fields
}

func TestJSONFieldsAreNeverRemovedOrRenamed(t *testing.T) {
	byHand, promised, found := strings.Cut(readPage(t, jsonFieldsPath), jsonFieldsMark)
	require.True(t, found)
	current := jsonFields()
	kept := fieldsIn(current)
	gone := slices.DeleteFunc(fieldsIn(promised), func(field string) bool { return slices.Contains(kept, field) })
	require.Empty(t, gone, "docs/json.md promises these fields to programs")
	if os.Getenv("UPDATE_DOCS") != "" {
		promised = current
		require.NoError(t, os.WriteFile(jsonFieldsPath, []byte(byHand+jsonFieldsMark+promised), 0o644))
	}
	assert.Equal(t, current, promised, "a new field is a promise too: record it with UPDATE_DOCS=1")
	for _, field := range kept {
		assert.Regexp(t, "`[a-z]+(_[a-z]+)*`$", field, "a field's name is in lower case, with underscores")
	}
}

func TestJSONFieldsCoverEveryCommand(t *testing.T) {
	listed := []string{"report", "merge", "export"}
	for _, r := range jsonResults {
		listed = append(listed, r.command)
	}
	for _, cmd := range allCommands(newRootCommand()) {
		if format := cmd.Flags().Lookup("format"); format != nil && strings.Contains(format.Value.Type(), "json") {
			assert.Contains(t, listed, strings.TrimPrefix(cmd.CommandPath(), "ruleprobe "))
		}
	}
}

func TestEveryTableCanBeHadAsCSV(t *testing.T) {
	for _, r := range jsonResults {
		cmd, _, err := newRootCommand().Find(strings.Fields(r.command))
		require.NoError(t, err)
		if r.command == "traces with no path" {
			chooseTable(cmd, "logs")
		}
		// show has no table, and find has columns of its own.
		if r.command != "show" && !strings.HasPrefix(r.command, "find") {
			require.Contains(t, cmd.Flags().Lookup("format").Value.Type(), "csv", "%s needs tableFormatFlag", r.command)
			assert.NoError(t, flatcsv.Write(io.Discard, r.result, chosenTable(cmd)), r.command)
		}
	}
}

// resultOf gives a value of a type that only its own package can name.
func resultOf[A, R any](func(A) (*R, error)) (result R) { return result }
