// Package sweep is the whole job, for the command line and for Go programs: a [Suite] goes in, and a run
// folder comes out.
//
// # A run
//
// [LoadSuite] reads a suite file or a built-in suite, or you can fill in a Suite yourself. A [ModelEntry] names a
// provider's model, or holds a model.Model of your own. [Check] finds a suite's mistakes, [Estimate] counts its
// calls and their cost, [Find] lists its opportunities, and [Show] lays one trial open. None of them calls a model.
//
// [Run] streams the traces three times. The survey finds every mistake and counts the calls, before any is
// paid for. The fill buys the replies that the folder's journal lacks. The tally replays every trial from the
// journal alone and writes the outcomes, so they cannot depend on how or when the replies were bought. To resume,
// regrade or extend a run, call Run again on the same folder.
//
// The fill calls the models itself, unless [Options] ask for batch jobs, or for a fleet whose machines each call
// [Work]. A suite can also be cut into shards, whose folders [Merge] joins.
//
// [Size] says how large a run a gate needs. [Search] makes a series of runs, to find the worst condition or a remedy.
//
// # After a run
//
// The [Result] has the summary. [Open] gives a folder's outcomes to package scoring, and with their transcripts to
// package reports. [Gradables] gives its replies to raters. [LoadInputs] and [Ask] serve work beside a run, such as
// having a model label traces.
//
// # Errors
//
// An error that matches [ErrBadInput] comes before any call is paid for. One that matches [ErrIncomplete] comes
// with a result, and the same call again may supply what is missing. After any error, the journal has every reply
// that it had before.
//
// # Compatibility
//
// Later releases add fields to these structs, so write their literals with field names. They open and resume the
// folders of every earlier release: see docs/run-folder.md.
package sweep
