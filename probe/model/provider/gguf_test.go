package provider_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// The type codes of GGUF's metadata.
const (
	ggufUint32  uint32 = 4
	ggufFloat32 uint32 = 6
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
	ggufInt32   uint32 = 5
)

const ggufAlignment = 32

func appendGGUF(dst []byte, values ...any) []byte {
	for _, value := range values {
		if text, ok := value.(string); ok {
			dst = append(binary.LittleEndian.AppendUint64(dst, uint64(len(text))), text...)
			continue
		}
		var err error
		if dst, err = binary.Append(dst, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return dst
}

// randomModel is a one-layer Llama with random weights, whose tokens are single bytes. It writes nonsense,
// but llama-server treats it like any other model.
func randomModel() []byte {
	const width, normal, unknown, control, rawByte = 32, 1, 2, 3, 6
	tokens, kinds := []any{"<unk>", "<s>", "</s>", "▁"}, []int32{unknown, control, control, normal}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, rawByte)
	}
	vocabulary := uint64(len(tokens))
	metadata := [][]any{
		{"general.architecture", ggufString, "llama"},
		{"llama.context_length", ggufUint32, uint32(4096)},
		{"llama.embedding_length", ggufUint32, uint32(width)},
		{"llama.feed_forward_length", ggufUint32, uint32(width)},
		{"llama.block_count", ggufUint32, uint32(1)},
		{"llama.attention.head_count", ggufUint32, uint32(1)},
		{"llama.attention.layer_norm_rms_epsilon", ggufFloat32, float32(1e-5)},
		{"tokenizer.ggml.model", ggufString, "llama"},
		append([]any{"tokenizer.ggml.tokens", ggufArray, ggufString, vocabulary}, tokens...),
		{"tokenizer.ggml.token_type", ggufArray, ggufInt32, vocabulary, kinds},
	}
	shapes := map[string][]uint64{"token_embd": {width, vocabulary}, "output_norm": {width}, "blk.0.attn_norm": {width}, "blk.0.ffn_norm": {width}}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		shapes["blk.0."+name] = []uint64{width, width}
	}

	file := appendGGUF([]byte("GGUF"), uint32(3), uint64(len(shapes)), uint64(len(metadata)))
	for _, entry := range metadata {
		file = appendGGUF(file, entry...)
	}
	var weights []byte
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		const float32Tensor uint32 = 0
		shape := shapes[name]
		file = appendGGUF(file, name+".weight", uint32(len(shape)), shape, float32Tensor, uint64(len(weights)))
		count := shape[0]
		if len(shape) > 1 {
			count *= shape[1]
		}
		for range count {
			weights = appendGGUF(weights, float32(random.NormFloat64()))
		}
	}
	return slices.Concat(file, make([]byte, -len(file)&(ggufAlignment-1)), weights)
}
