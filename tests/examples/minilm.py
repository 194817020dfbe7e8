"""Embeds sentences with all-MiniLM-L6-v2, with redjit serving the nodes that normalise or reduce.

PyTorch does the matrix products. The script checks the embeddings against PyTorch's own model, and
times those nodes against PyTorch's over requests of changing shapes, first calls included.

    pip install . torch transformers
    REDJIT_CACHE_DIR= python tests/examples/minilm.py

The empty REDJIT_CACHE_DIR turns the kernel folder off, so that no earlier run saves a compile.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import LayerNorm, functional
from transformers import AutoModel, AutoTokenizer

import redjit

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [
    "A cat sleeps on the sofa.",
    "The kitten is having a long nap on our couch.",
    "Interest rates rose again.",
]
TOLERANCE = 1e-5  # for each element of an embedding, whose length is 1


class RedjitNodes:
    """Each node works in place where it can. What is used often is held as NumPy's view of it,
    which costs less to pass than a tensor."""

    def __init__(self, model: Any) -> None:
        self.affine = {
            norm: (norm.weight.numpy(), norm.bias.numpy())
            for norm in model.modules()
            if isinstance(norm, LayerNorm)
        }

    def set_mask(self, is_token: Tensor) -> None:
        mask = is_token.numpy()
        self.keys, self.rows = mask[:, None, None, :], mask[:, :, None]

    def layer_norm(self, x: Tensor, norm: LayerNorm) -> Tensor:
        weight, bias = self.affine[norm]
        return redjit.layer_norm(x, -1, weight, bias, norm.eps, out=x)

    def softmax(self, scores: Tensor, scale: float) -> Tensor:
        return redjit.softmax(scores, scale=scale, where=self.keys, out=scores)

    def pool(self, x: Tensor) -> Tensor:
        return redjit.mean(x, axis=1, where=self.rows)

    def normalize(self, x: Tensor) -> Tensor:
        return redjit.normalize(x, out=x)


class TorchNodes:
    """The same nodes in PyTorch. The scale and the mask of attention take one pass, in place."""

    def set_mask(self, is_token: Tensor) -> None:
        self.key_bias = torch.where(is_token, 0.0, -torch.inf)[:, None, None, :]
        self.rows = is_token[:, :, None].float()

    def layer_norm(self, x: Tensor, norm: LayerNorm) -> Tensor:
        return functional.layer_norm(x, norm.normalized_shape, norm.weight, norm.bias, norm.eps)

    def softmax(self, scores: Tensor, scale: float) -> Tensor:
        return torch.add(self.key_bias, scores, alpha=scale, out=scores).softmax(-1)

    def pool(self, x: Tensor) -> Tensor:
        return (x * self.rows).sum(1) / self.rows.sum(1)

    def normalize(self, x: Tensor) -> Tensor:
        return functional.normalize(x, dim=-1)


class Encoder:
    """The model's forward pass, which adds up the time spent in each kind of node."""

    def __init__(self, model: Any, nodes: RedjitNodes | TorchNodes) -> None:
        self.model, self.nodes = model, nodes
        self.nanoseconds: Counter[str] = Counter()

    def run(self, node: Callable[..., Any], *arguments: Any) -> Any:
        start = time.perf_counter_ns()
        result = node(*arguments)
        self.nanoseconds[node.__name__] += time.perf_counter_ns() - start
        return result

    def attend(self, x: Tensor, attention: Any) -> Tensor:
        query, key, value = (
            project(x).unflatten(2, (self.model.config.num_attention_heads, -1)).transpose(1, 2)
            for project in (attention.query, attention.key, attention.value)
        )
        shares = self.run(self.nodes.softmax, query @ key.mT, query.shape[-1] ** -0.5)
        return (shares @ value).transpose(1, 2).flatten(2)

    def add_and_norm(self, x: Tensor, branch: Tensor, output: Any) -> Tensor:
        return self.run(self.nodes.layer_norm, output.dense(branch).add_(x), output.LayerNorm)

    def __call__(self, tokens: Tensor, is_token: Tensor) -> Tensor:
        self.run(self.nodes.set_mask, is_token)
        tables = self.model.embeddings
        x = tables.word_embeddings(tokens) + tables.token_type_embeddings.weight[0]
        x += tables.position_embeddings.weight[: tokens.shape[1]]
        x = self.run(self.nodes.layer_norm, x, tables.LayerNorm)
        for layer in self.model.encoder.layer:
            x = self.add_and_norm(x, self.attend(x, layer.attention.self), layer.attention.output)
            x = self.add_and_norm(x, layer.intermediate(x), layer.output)
        return self.run(self.nodes.normalize, self.run(self.nodes.pool, x))


def own_embeddings(model: Any, tokens: Tensor, is_token: Tensor) -> Tensor:
    """What the model gives by itself, pooled one sentence at a time."""
    states = model(input_ids=tokens, attention_mask=is_token.long()).last_hidden_state
    means = [rows[chosen].mean(0) for rows, chosen in zip(states, is_token, strict=True)]
    return functional.normalize(torch.stack(means), dim=-1)


def random_request(vocabulary: int) -> tuple[Tensor, Tensor]:
    """1 to 16 sentences of 4 to 128 tokens, padded to the longest."""
    batch, limit = int(torch.randint(1, 17, ())), int(torch.randint(8, 129, ()))
    lengths = torch.randint(4, limit + 1, (batch, 1))
    is_token = torch.arange(int(lengths.max())) < lengths
    return torch.randint(vocabulary, is_token.shape) * is_token, is_token


def check(embeddings: Tensor, expected: Tensor) -> None:
    torch.testing.assert_close(embeddings, expected, rtol=0, atol=TOLERANCE)


def report(ours: Counter[str], theirs: Counter[str]) -> None:
    print(f"{'node':12}{'redjit, ms':>12}{'PyTorch, ms':>13}{'ratio':>7}")
    rows = [(name, ours[name], theirs[name]) for name in ours]
    for name, own, other in [*rows, ("all", ours.total(), theirs.total())]:
        print(f"{name:12}{own / 1e6:12.1f}{other / 1e6:13.1f}{own / other:7.2f}")
    cache = redjit.cache_info()
    print(f"redjit compiled {cache.compiles} kernels, and loaded {cache.folder_loads} from disk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=300, help="how many to time (default: 300)")
    count = parser.parse_args().requests
    if count < 1:
        parser.error(f"--requests is {count}, but must be at least 1")
    model = AutoModel.from_pretrained(MODEL).eval().requires_grad_(False)
    ours, theirs = Encoder(model, RedjitNodes(model)), Encoder(model, TorchNodes())

    torch.manual_seed(0)
    for index in range(count):
        request = random_request(model.config.vocab_size)
        # They take turns at going first, so that a drift in the machine's speed favours neither.
        first, second = (ours, theirs) if index % 2 else (theirs, ours)
        embeddings = {first: first(*request), second: second(*request)}
        check(embeddings[ours], embeddings[theirs])
        if index % 10 == 0:
            check(embeddings[ours], own_embeddings(model, *request))
    print(f"The embeddings of {count} requests match PyTorch's to {TOLERANCE}")
    report(ours.nanoseconds, theirs.nanoseconds)

    text = AutoTokenizer.from_pretrained(MODEL)(SENTENCES, padding=True, return_tensors="pt")
    request = text.input_ids, text.attention_mask.bool()
    vectors = ours(*request)
    check(vectors, own_embeddings(model, *request))
    print("Likeness to the first sentence:")
    for sentence, likeness in zip(SENTENCES, vectors @ vectors[0], strict=True):
        print(f"{likeness:6.2f}  {sentence}")


if __name__ == "__main__":
    with torch.inference_mode():
        main()
