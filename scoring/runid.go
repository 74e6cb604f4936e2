package scoring

// RunID is the id of the run folder that wrote the table, or "" if its file does not say.
func (t *Table) RunID() string { return t.source.Fact(runIDFact) }
