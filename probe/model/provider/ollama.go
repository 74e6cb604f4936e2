package provider

import (
	"fmt"
	"math/bits"
	"unicode"

	"github.com/ruleprobe/ruleprobe/probe/model"
)

const (
	// ollamaWindow is Ollama's smallest default. The others are powers of two as well.
	ollamaWindow = 4096
	// A prompt that is cut to a window is counted at most so far below it, or above.
	belowWindow, aboveWindow = 16, 4
	// usualShare is the least part of a prompt's usual size that a tokenizer is taken to count.
	usualShare = 0.75
)

// cutByOllama returns the evidence, if any, that a count is of less than the whole prompt. Ollama drops old messages
// until the rest fits, and cuts what still does not. It does not report its window, so one that is not given is guessed.
func cutByOllama(call *model.Call, counted, window int) string {
	if counted < smallestWindow {
		return ""
	}
	near := func(size int) bool { return counted >= size-belowWindow && counted <= size+aboveWindow }
	// Some versions cut a prompt to half of the window.
	filled := near(window) || near(window/2) && sizeOf(call).usual > window
	if window < counted {
		power := 1 << bits.Len(uint(counted-aboveWindow-1))
		window = max(power, ollamaWindow)
		filled = filled || power >= ollamaWindow/2 && near(power)
		for _, unit := range []int{1000, 1024} {
			round := (counted + belowWindow) / unit * unit
			filled = filled || near(round) && usualShare*float64(sizeOf(call).usual) > float64(counted)
		}
	}
	if filled {
		return fmt.Sprintf("Ollama counted %d tokens, which is the size of a full window", counted)
	}
	size := sizeOf(call)
	if size.usual > window && float64(counted) < usualShare*float64(size.usual) || size.pieces > window && float64(counted) < ollamaShare*float64(size.pieces) {
		return fmt.Sprintf("Ollama counted %d tokens in a prompt of about %d", counted, max(size.usual, size.pieces))
	}
	return ""
}

// promptSize holds two guesses at a number of tokens: one by length, and one by the words, numbers and signs.
type promptSize struct{ usual, pieces int }

type promptSizeKey struct{}

func sizeOf(call *model.Call) (size promptSize) {
	for _, tool := range call.Tools.List() {
		size.usual += len(tool.Description) / 4
	}
	for _, m := range call.Messages {
		own := m.Derived(promptSizeKey{}, func() any {
			text := m.Visible()
			for _, call := range m.Calls {
				text += call.Arguments
			}
			return sizeOfText(text)
		}).(promptSize)
		size.usual, size.pieces = size.usual+own.usual, size.pieces+own.pieces
	}
	return size
}

// sizeOfText counts characters and not bytes, and a row of one character as one, since tokenizers pack both.
func sizeOfText(text string) promptSize {
	const space, letter, digit, sign = 0, 1, 2, 3
	characters, pieces, previous, previousKind, run := 0, 0, rune(0), space, 0
	for _, r := range text {
		kind := sign
		switch {
		case unicode.IsLetter(r) || unicode.IsMark(r):
			kind = letter
		case unicode.IsDigit(r):
			kind = digit
		case unicode.IsSpace(r):
			kind = space
		}
		// A single sign can join the word after it.
		joins := kind == letter && previousKind == sign && run == 1
		if run++; kind != previousKind || kind == digit && run > 3 {
			if run = 1; kind != space && !joins {
				pieces++
			}
		}
		if r != previous || kind == letter || kind == digit {
			characters++
		}
		previous, previousKind = r, kind
	}
	return promptSize{usual: characters / 4, pieces: pieces}
}
