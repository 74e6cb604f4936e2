// Package traces reads recorded agent runs, in any supported format, into one model, and rebuilds
// what the agent saw before each of its steps.
//
// [Read] streams a [Trace] for each run in a file, folder or glob. It tells formats by content, and
// reports a damaged record by file and line without losing the others. [Options] supplies what the
// files lack, and a [Reader] adds a format. [Write] saves any trace in the native format.
//
// A trace has three views of its past. Trace.History is all that happened before a step. Trace.Lineage is the
// part that happened to the step's own agent on its own branch, and is what rules see.
// Trace.Context is what the model had at that step, which after compaction is less. It is
// always a conversation that a strict provider accepts, and its [Fidelity] says how close it is to the truth.
// None holds anything of the step itself, which is Trace.Action.
//
// Contexts share each [Message] and [Toolset] by pointer, and later stages cache on them what they
// derive. So none may change once it is in use, and all are then safe for concurrent use.
package traces
