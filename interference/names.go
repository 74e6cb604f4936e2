package interference

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ruleprobe/ruleprobe/interference/internal/state"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

const none = "none"

// term is one part of a name such as "long-trace:40+conflict".
type term struct{ kind, dose string }

// parseName splits a name into terms of known kinds. `none` has no terms.
func parseName(name string, known []string) ([]term, error) {
	var terms []term
	pieces := strings.Split(name, "+")
	for _, piece := range pieces {
		kind, dose, dosed := strings.Cut(piece, ":")
		kind, dose = strings.TrimSpace(kind), strings.TrimSpace(dose)
		switch {
		case kind == "":
			return nil, errors.New("a name is missing")
		case kind == none && len(pieces) > 1:
			return nil, errors.New("none cannot be combined")
		case kind == none && dosed:
			return nil, errors.New("none takes no dose")
		case kind == none:
			return nil, nil
		case !slices.Contains(known, kind):
			return nil, unknownKind(kind, terms, known)
		case dosed && dose == "":
			return nil, errors.New("a dose is missing after the colon")
		case slices.ContainsFunc(terms, func(t term) bool { return t.kind == kind }):
			return nil, fmt.Errorf("%s is there twice", kind)
		}
		terms = append(terms, term{kind, dose})
	}
	return terms, nil
}

func unknownKind(kind string, before []term, known []string) error {
	if len(before) > 0 {
		previous := before[len(before)-1]
		if previous.dose != "" && slices.Contains(subsets[previous.kind], kind) {
			return fmt.Errorf("a slash joins the parts of a dose: write %s:%s/%s", previous.kind, previous.dose, kind)
		}
	}
	switch {
	case slices.Contains(overlayNames, kind):
		return fmt.Errorf("%s is an overlay, and belongs under `overlays`", kind)
	case slices.ContainsFunc(builtinKinds, func(k conditionKind) bool { return k.name == kind }):
		return fmt.Errorf("%s is a condition, and belongs under `conditions`", kind)
	}
	for owner, parts := range subsets {
		if slices.Contains(parts, kind) { // In a list, a comma has cut it off from its dose.
			return fmt.Errorf("%s is a part of %s: join parts with a slash, as in %s:%s/%s", kind, owner, owner, parts[0], parts[1])
		}
	}
	return fmt.Errorf("there is no %q%s", kind, mistake.Choices(kind, append([]string{none}, known...)))
}

var subsets = map[string][]string{"component-pressure": components, typedState: state.Parts}

func wholeNumber(dose string, most int, unit string) (int, error) {
	number, err := strconv.Atoi(dose)
	if err != nil || number < 1 || number > most {
		return 0, fmt.Errorf("the dose is a whole number of %s from 1 to %d, not %q", unit, most, dose)
	}
	return number, nil
}

func oneOf(choice, noun string, choices ...string) error {
	if !slices.Contains(choices, choice) {
		return fmt.Errorf("there is no %s %q%s", noun, choice, mistake.Choices(choice, choices))
	}
	return nil
}

// subset reads names that slashes, commas or colons part. No names stand for all.
func subset(dose, noun string, all []string) ([]string, error) {
	if dose == "" {
		return all, nil
	}
	var chosen []string
	for name := range strings.SplitSeq(strings.NewReplacer(",", "/", ":", "/").Replace(dose), "/") {
		name = strings.TrimSpace(name)
		if err := oneOf(name, noun, all...); err != nil {
			return nil, err
		}
		if slices.Contains(chosen, name) {
			return nil, fmt.Errorf("%s is there twice", name)
		}
		chosen = append(chosen, name)
	}
	return chosen, nil
}
