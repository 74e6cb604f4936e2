// Package provider calls hosted and local models over their own wire formats: OpenAI's Chat Completions
// and Responses, Anthropic's Messages and Gemini's generateContent. docs/providers.md describes each provider.
//
// A [Config] says how to reach a model. [Config.Resolve] fills in what its provider implies, and
// [Config.RequestBody] shows a request; neither needs a key. [Open] returns a [Client],
// which is a [model.Model]. It makes one try and classifies the result: retries, deadlines and rate
// limits are the caller's. It contacts no address but the configured one, and keeps the key out of
// whatever it returns.
//
// To buy calls as a batch job, encode each with [Client.BatchLine], save a [BatchIntent], and call
// [Client.SubmitBatch]. [Client.FindBatch] recovers a job whose receipt was lost. Once [Client.PollBatch]
// says that it has ended, [Client.BatchResults] gives the replies, and [Client.DiscardBatch] deletes them there.
package provider
