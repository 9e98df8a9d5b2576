"""The default encoder, run in NumPy from its published weights.

It is on the path of every run, and importing PyTorch and sentence-transformers takes longer than a short run.
A test holds its vectors to theirs.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from expert_router.text.threads import one_blas_thread

Floats = NDArray[np.float32]

FILES = ("model.safetensors", "tokenizer.json")
_LAYERS, _HEADS, _WIDTH, _LONGEST = 6, 12, 384, 256
_TOKENS_AT_ONCE = 512
_WORTH_MORE_THREADS = 4000
_GELU = (
    1.86831425e-09,
    -1.36314141e-07,
    4.01704621e-06,
    -5.56075113e-05,
    -3.18059491e-05,
    0.0363322391,
    0.797885207,
)
"""A least-squares fit, in x squared, of artanh(erf(x / sqrt(2))) / x."""


def _gelu(x: Floats) -> Floats:
    """To within a millionth. The exact error function would take as long as the rest of the model."""
    squares = np.minimum(x * x, 30)
    series = np.full_like(x, _GELU[0])
    for coefficient in _GELU[1:]:
        series *= squares
        series += coefficient
    series *= x
    np.tanh(series, out=series)
    series += 1
    series *= x
    series *= 0.5
    return series


class MiniLM:
    def __init__(self, weights_file: str, tokenizer_file: str) -> None:
        self._weights = load_file(weights_file)
        self._tokenizer = Tokenizer.from_file(tokenizer_file)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        self.vocabulary_size = self._tokenizer.get_vocab_size()

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(word, add_special_tokens=False).ids for word in words]

    def encode(self, texts: Sequence[str]) -> Floats:
        """Texts of one length go together, so none needs padding."""
        tokens, by_length = [self._tokenizer.encode(text).ids for text in texts], defaultdict(list)
        for place, ids in enumerate(tokens):
            by_length[len(ids)].append(place)
        vectors = np.zeros((len(texts), _WIDTH), np.float32)
        with one_blas_thread() if sum(map(len, tokens)) < _WORTH_MORE_THREADS else nullcontext():
            for length, places in by_length.items():
                for start in range(0, len(places), step := _TOKENS_AT_ONCE // length):
                    batch = places[start : start + step]
                    vectors[batch] = self._mean_state(np.array([tokens[place] for place in batch]))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _linear(self, x: Floats, name: str) -> Floats:
        product: Floats = x @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _normed(self, x: Floats, name: str) -> Floats:
        x = x - x.mean(axis=1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-12)
        return np.asarray(
            x * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        )

    def _attended(self, x: Floats, texts: int, name: str) -> Floats:
        queries, keys, values = (
            self._linear(x, f"{name}.{part}").reshape(texts, -1, _HEADS, _WIDTH // _HEADS).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = queries * (_WIDTH // _HEADS) ** -0.5 @ keys.swapaxes(2, 3)
        shares = np.exp(scores - scores.max(axis=3, keepdims=True))
        mixed: Floats = shares @ values / shares.sum(axis=3, keepdims=True)
        return mixed.swapaxes(1, 2).reshape(x.shape)

    def _mean_state(self, ids: NDArray[np.int_]) -> Floats:
        word, position, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        x = self._normed((word[ids] + position[: ids.shape[1]] + kind[0]).reshape(-1, _WIDTH), "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            attended = self._attended(x, len(ids), f"{layer}.attention.self")
            x = x + self._linear(attended, f"{layer}.attention.output.dense")
            x = self._normed(x, f"{layer}.attention.output")
            inner = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x = self._normed(x + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output")
        return np.asarray(x.reshape(len(ids), -1, _WIDTH).mean(axis=1))
