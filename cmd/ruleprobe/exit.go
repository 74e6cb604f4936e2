package main

import (
	"context"
	"errors"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/sweep"
)

const (
	exitFailed           = 1
	exitBadInput         = 2
	exitIncomplete       = 3
	exitGateFailed       = 4
	exitGateInconclusive = 5
	exitInterrupted      = 130
)

// exitError ends a command with a code of its own. An empty message prints nothing.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if errors.Is(err, mistake.ErrBadInput) {
		return exitBadInput
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	return exitFailed
}

// resumable gives its exit code to work that was cut short, and that the same command would finish.
func resumable(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil && (errors.Is(err, sweep.ErrIncomplete) || errors.Is(err, context.Canceled)):
		return exitError{exitInterrupted, "interrupted; the same command again makes only the missing calls"}
	case errors.Is(err, sweep.ErrIncomplete):
		return exitError{exitIncomplete, err.Error()}
	}
	return err
}
