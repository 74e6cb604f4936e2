// Package scoring holds the outcome table and the statistics on it. It knows nothing of traces or models.
//
// A [Table] has one [Outcome] for each trial. [Load] opens that of a run folder, or any Parquet, CSV or JSON file with
// the same columns; [NewTable] makes one from rows in memory, and a [Writer] streams rows to Parquet.
//
// A [Query] chooses rows and splits them into strata, and each result has one entry for each stratum:
//
//   - [Table.Score] gives the rate of violations among the trials in which the model stated the rule.
//   - [Table.Summarise] gives all that a run's summary.json holds.
//   - [Compare] sets two [Arms] side by side, [Gate] decides whether the second is worse, and [Follow] does so over many runs.
//
// Results are made of the parts in the package estimate. The packages trend, audit, correction, agreement and export each do one further job.
//
// In every result, shares run from 0 to 1, intervals are 95% and clustered by task, and a value that is undefined is a
// nil pointer. No result pools models, protocols, action sources or probe styles. docs/statistics.md gives the methods.
//
// A result marshals to what its command prints under --format json. Later releases may add fields to any struct, and
// values to any set of words, so name the fields of a literal. Warnings, reasons and messages are for people, and
// their wording may change.
package scoring
