// Package interference changes what a model sees at an opportunity. A [Condition] interferes on
// purpose, and an [Overlay] adds scaffold machinery that may help. docs/conditions.md lists both.
//
// A [Catalogue] turns a name such as "long-trace:40+conflict" into either, and takes a [Custom]
// condition. [Condition.Apply] makes a [Scene] of a context, and [Overlay.Apply] adds to it. The
// probe and the action both see that one scene, which records each [Edit]. Where the material is
// lacking the error is [ErrNotApplicable], so that nothing runs as a silent "none". In a rollout,
// [Overlay.Intercept] may refuse a call, and [Overlay.Advance] gives the next scene.
//
// All of it is pure: nothing here reads the target step, calls a model or changes a message, and
// random choices depend on the seed, the opportunity and the condition alone.
//
// Only [Custom], [RewriteInput] and [ErrNotApplicable] are promised to Go programs.
package interference
