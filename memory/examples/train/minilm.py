"""all-MiniLM-L6-v2 with a low-rank adapter and a linear head, as the Rust engine runs it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, Truncation
from torch import Tensor
from torch.nn import functional

# As in memory/src/judge/mod.rs.
MAX_TOKENS = 64
LAYERS, HEADS, WIDTH = 6, 12, 384
# At two bytes a weight, this makes an adapter of 0.7 MB.
RANK = 8
ATTENTION = [f"attention.self.{part}" for part in ("query", "key", "value")]
LINEAR = [*ATTENTION, "attention.output.dense", "intermediate.dense", "output.dense"]

Adapter = dict[str, Tensor]


class MiniLm:
    def __init__(self, folder: Path, precision: torch.dtype) -> None:
        """`precision` is that of the linear layers."""
        self.precision = precision
        self.weights = {
            name: weight.to(precision)
            if name.rpartition(".")[0].endswith(tuple(LINEAR))
            else weight
            for name, weight in load_file(folder / "model.safetensors").items()
        }
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        compiled = tokenizer.compile()
        self.tokens = cache(lambda text: list(compiled.encode(text).ids))

    def new_adapter(self) -> Adapter:
        adapter = {"head.weight": torch.zeros(WIDTH), "head.bias": torch.zeros(1)}
        for name in (f"encoder.layer.{at}.{part}" for at in range(LAYERS) for part in LINEAR):
            outputs, inputs = self.weights[f"{name}.weight"].shape
            adapter[f"{name}.lora_a"] = torch.randn(RANK, inputs) / inputs**0.5
            adapter[f"{name}.lora_b"] = torch.zeros(outputs, RANK)
        return adapter

    def logits(self, adapter: Adapter, texts: Sequence[str], dropout: float = 0) -> Tensor:
        weights = self.weights

        def norm(states: Tensor, name: str) -> Tensor:
            scale, shift = (weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
            return functional.layer_norm(states, [WIDTH], scale, shift, 1e-12)

        def linear(states: Tensor, name: str) -> Tensor:
            down, up = (adapter[f"{name}.lora_{side}"].to(self.precision) for side in "ab")
            states = states.to(self.precision)
            plain = functional.linear(states, weights[f"{name}.weight"], weights[f"{name}.bias"])
            return torch.addmm(plain, states @ down.T, up.T)

        rows = [torch.tensor(self.tokens(text)) for text in texts]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        mask, (count, length) = tokens >= 0, tokens.shape
        states = (
            weights["embeddings.word_embeddings.weight"][tokens]
            + weights["embeddings.position_embeddings.weight"][:length]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = functional.dropout(norm(states, "embeddings"), dropout).view(-1, WIDTH)
        for layer in (f"encoder.layer.{at}" for at in range(LAYERS)):
            query, key, value = (
                linear(states, f"{layer}.{part}")
                .float()
                .view(count, length, HEADS, -1)
                .transpose(1, 2)
                for part in ATTENTION
            )
            mixed = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
            mixed = mixed.transpose(1, 2).reshape(-1, WIDTH)
            output = f"{layer}.attention.output"
            states = norm(states + linear(mixed, f"{output}.dense"), output)
            inner = functional.gelu(linear(states, f"{layer}.intermediate.dense"))
            states = norm(states + linear(inner, f"{layer}.output.dense"), f"{layer}.output")
        total = (states.view(count, length, WIDTH) * mask[..., None]).sum(1)
        return total / mask.sum(1, keepdim=True) @ adapter["head.weight"] + adapter["head.bias"]
