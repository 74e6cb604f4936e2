package plot

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	json "github.com/go-json-experiment/json/v1"
	"github.com/rivo/uniseg"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/internal/secret"
	"github.com/ruleprobe/ruleprobe/reports/internal/site"
)

//go:embed paper.js
var paper string

// draw hands the figure over as data. Only the program's own scripts are run.
func draw(f *site.Figure) (string, error) {
	figure, err := json.Marshal(f)
	if err != nil {
		return "", err
	}
	script, styles := site.Pictures()
	engine, order := goja.New(), collate.New(language.English, collate.Numeric)
	err = engine.Set("host", map[string]any{
		"figure": string(secret.MaskBytes(figure)), "styles": onPaper(styles),
		"spelt": safetext.Line, "compare": order.CompareString, "cells": uniseg.StringWidth,
	})
	if err != nil {
		return "", err
	}
	file, err := engine.RunString(paper + script + "\npaperFile();")
	if err != nil {
		return "", err
	}
	return file.String(), nil
}

var (
	lightColour = regexp.MustCompile(`light-dark\((#\w+), #\w+\)`)
	variable    = regexp.MustCompile(`(--[\w-]+): ([^;]+);`)
	use         = regexp.MustCompile(`var\((--[\w-]+)\)`)
	pictureRule = regexp.MustCompile(`(?m)^\.picture\b.*\{.*\}$`)
	// interactive marks the rules that a still picture has no use for.
	interactive = regexp.MustCompile(`:hover|:focus|--mark:.*--(bad|good)`)
)

// onPaper gives the pictures' rules with plain light colours, since drawing programs and LaTeX's converters know no variables.
func onPaper(styles string) string {
	styles = lightColour.ReplaceAllString(styles, "$1")
	values := map[string]string{}
	resolve := func(text string) string {
		return use.ReplaceAllStringFunc(text, func(call string) string { return values[use.FindStringSubmatch(call)[1]] })
	}
	for _, found := range variable.FindAllStringSubmatch(styles, -1) {
		if values[found[1]] == "" {
			values[found[1]] = resolve(found[2])
		}
	}
	var rules []string
	for _, rule := range pictureRule.FindAllString(styles, -1) {
		if !interactive.MatchString(rule) {
			rules = append(rules, resolve(variable.ReplaceAllString(rule, "")))
		}
	}
	return strings.Join(rules, "\n")
}
