package sweep

import (
	"errors"
	"fmt"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/sweep/internal/scheduler"
)

// ErrBadInput matches, under errors.Is, a mistake in a suite or its files. No call has been made.
var ErrBadInput = mistake.ErrBadInput

// ErrIncomplete comes with a Result in which some trials lack a reply. Running again may supply them.
var ErrIncomplete = folder.ErrIncomplete

func incomplete(what string, cause error) error {
	advice := "the same command again makes only the missing calls"
	if errors.Is(cause, scheduler.ErrCapped) {
		advice = "run it again with a higher cap, which makes only the missing calls"
	}
	return errors.Join(fmt.Errorf("%w: %s without a reply; %s", ErrIncomplete, what, advice), cause)
}
