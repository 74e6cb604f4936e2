package predicate

import (
	"errors"

	"cel.dev/cel-go/common/types"

	"github.com/ruleprobe/ruleprobe/opportunity/internal/actions"
	"github.com/ruleprobe/ruleprobe/opportunity/internal/shell"
)

// errSaidUnseen is the value of unseen().
var errSaidUnseen = errors.New("unseen() is for `violation` and `compliance`")

// Finding is what a predicate makes of the seen part of an action. It is Certain if the rest could not change that.
type Finding struct{ Holds, Certain bool }

// Judge evaluates a predicate of the scope OnAction twice: on what is seen, and with what the action may also do.
// A field that could hold anything is then an error, which CEL's logic passes over wherever it does not matter.
func (p *Predicate) Judge(m Moment) (Finding, error) {
	action := m.Action
	if !action.HasUnseen() {
		holds, err := p.At(&m)
		if errors.Is(err, errSaidUnseen) {
			return Finding{}, nil
		}
		return Finding{holds, true}, err
	}
	holds, err := p.on(m, action.Seen())
	mayHold, doubt := p.on(m, action.Suspected())
	if errors.Is(err, errSaidUnseen) || err != nil && errors.Is(doubt, actions.ErrUnseen) {
		return Finding{}, nil
	}
	return Finding{holds, doubt == nil && mayHold == holds}, err
}

// HoldsOfUnseen reports whether the predicate holds merely for want of something, which the unseen part may supply.
func (p *Predicate) HoldsOfUnseen(m Moment) bool {
	holds, _ := p.on(m, m.Action.Blank())
	return holds
}

// TurnsOnText reports whether other words in the action could change the result.
func (p *Predicate) TurnsOnText(m Moment) bool {
	mute := *m.Action
	mute.HidesText = true
	_, err := p.on(m, &mute)
	return err != nil
}

func (p *Predicate) on(m Moment, action *actions.Event) (bool, error) {
	m.Action = action
	return p.At(&m)
}

// unless declares a field that cannot be read where it is unseen.
func unless[T any](unseen func(T) bool, celType *types.Type, get func(T) any) *types.FieldType {
	return fallible(celType, func(target T) (any, error) {
		if unseen(target) {
			return nil, actions.ErrUnseen
		}
		return get(target), nil
	})
}

func hiddenText(e *actions.Event) bool    { return e.HidesText }
func hiddenArgs(c *actions.Call) bool     { return c.HidesArgs }
func unseenProgram(c *shell.Command) bool { return c.UnseenArgs && c.Program == "" }
func unseenArgs(c *shell.Command) bool    { return c.UnseenArgs }
func mayDelete(w *shell.Write) bool       { return w.Unseen && w.Deletes }

func unlessLenient(effects *actions.Effects, err error) error {
	if effects.Lenient {
		return nil
	}
	return err
}
