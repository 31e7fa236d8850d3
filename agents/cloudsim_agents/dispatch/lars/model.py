"""A Hugging Face causal model that reads a prompt's fixed part once."""

import copy
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch

from cloudsim_agents.dispatch.lars import int8
from cloudsim_agents.dispatch.lars.prompts import CHOICE, REASONING, Prompt
from cloudsim_agents.dispatch.lars.speaker import CUT_OFF, Reply, extra
from cloudsim_agents.learning.device import find_device, torch_versions
from cloudsim_bridge import BridgeError, checksums

Quantization = Literal["none", "int8", "nf4"]

_MOST_EAGER_TOKENS = 450
"""Up to here, plain attention is faster on a CPU than the fused one."""


class Encoded(NamedTuple):
    prefix: tuple[int, ...]
    rest: list[int]


def model_versions(name: str, device: torch.device) -> dict[str, str]:
    """A model's revision is its commit on the hub, or else a checksum of its folder's files."""
    transformers = extra("transformers")
    if (folder := Path(_source(name))).is_dir():
        files = sorted(file for file in folder.iterdir() if file.is_file())
        revision = checksums.checksum([checksums.path_checksum(file) for file in files])
    else:
        with _blame(name):
            revision = Path(transformers.utils.cached_file(name, "config.json")).parent.name
    return torch_versions(device) | {
        "transformers": transformers.__version__,
        "base_model": revision,
        "precision": str(_precision(device)).removeprefix("torch."),
    }


def _precision(device: torch.device) -> torch.dtype:
    """On a CPU bfloat16 is three times as fast with instructions for it, and far slower without."""
    native = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native else torch.float32


def _source(name: str) -> str:
    """A name on the hub is no path: on Windows, its slash would turn."""
    return os.path.expanduser(name)  # noqa: PTH111


@contextmanager
def _blame(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise BridgeError(f"cannot load the model {name}: {str(error).splitlines()[0]}") from error


class LocalModel:
    def __init__(self, name: str, quantization: Quantization, device: str, max_tokens: int) -> None:
        transformers = extra("transformers")
        transformers.utils.logging.disable_progress_bar()
        self.device, self._max_tokens = find_device(device), max_tokens
        self._dtype = dtype = _precision(self.device)
        self.has_own_int8 = own_int8 = quantization == "int8" and self.device.type == "cpu"
        options: dict[str, Any] = {"dtype": dtype, "device_map": {"": self.device}}
        if quantization != "none" and not own_int8:
            extra("bitsandbytes")
            options["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_8bit=quantization == "int8",
                load_in_4bit=quantization == "nf4",
                bnb_4bit_quant_type="nf4",
                bnb_4bit_compute_dtype=dtype,
            )
        source = {"pretrained_model_name_or_path": _source(name), "trust_remote_code": False}
        self.versions = model_versions(name, self.device)
        with _blame(name):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
            self.network = transformers.AutoModelForCausalLM.from_pretrained(**source, **options)
        self.network.requires_grad_(False)
        if own_int8:
            int8.quantize(self.network.get_decoder())
        self._prefixes: dict[tuple[int, ...], Any] = {}

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def encode(self, prompt: Prompt, opening: str) -> Encoded:
        """The prompt, and then the `opening` of the answer."""
        if self.tokenizer.chat_template:
            text = self.tokenizer.apply_chat_template(
                prompt.chat(), tokenize=False, add_generation_prompt=True
            )
        else:
            text = f"{self.tokenizer.bos_token or ''}{prompt.fixed}\n{prompt.situation}\n"
        split = text.rindex(prompt.situation)
        return Encoded(tuple(self.tokens(text[:split])), self.tokens(text[split:] + opening))

    def continuation(self, opening: str, text: str) -> list[int]:
        """The tokens of `text` after `opening`; alone, it may be split in another way."""
        return self.tokens(opening + text)[len(self.tokens(opening)) :]

    def hidden(
        self,
        prefix: tuple[int, ...],
        rests: Sequence[list[int]],
        branches: Sequence[list[int]] | None = None,
    ) -> torch.Tensor:
        """The last layer for each of `rests`, [batch, tokens, width], aligned at the right.

        `branches` gives each token a number. It sees those of its own number and of 0, so that
        several answers share one reading of their prompt.
        """
        ids, _ = self._padded(prefix, rests)
        numbers, real = self._padded((0,) * len(prefix), branches or [[0] * len(r) for r in rests])
        places = torch.arange(ids.shape[1], device=self.device)
        keys, queries = numbers[:, None], numbers[:, len(prefix) :, None]
        sees = (places <= places[len(prefix) :, None]) & real.bool()[:, None]
        sees &= (keys == 0) | (keys == queries)  # [batch, queries, keys]
        if self.device.type == "cpu":
            kind = "eager" if ids.shape[1] <= _MOST_EAGER_TOKENS else "sdpa"
            self.network.set_attn_implementation(kind)
        bias = torch.where(sees, 0, torch.finfo(self._dtype).min).to(self._dtype)
        with self._computing():
            return self.network.get_decoder()(
                input_ids=ids[:, len(prefix) :],
                attention_mask=bias[:, None],
                position_ids=sees.sum(-1) - 1,
                cache=self._read(prefix, len(rests)),
            ).last_hidden_state

    @torch.no_grad()
    def choose(self, prompts: Sequence[Prompt], thoughts: Sequence[str] = ()) -> list[Reply]:
        """Writes the choice, after any `thoughts`: each token the likeliest that a name allows."""
        openings = [f"{each}\n{CHOICE}" for each in thoughts] or [CHOICE] * len(prompts)
        encoded = list(map(self.encode, prompts, openings))
        spelled = {
            name: self.answer(CHOICE, f" {name}")
            for name in set().union(*(p.names for p in prompts))
        }
        candidates = [list(prompt.names) for prompt in prompts]
        written: list[list[int]] = [[] for _ in prompts]
        head = self.network.get_output_embeddings().weight
        while rows := [row for row, names in enumerate(candidates) if len(names) > 1]:
            last = self.hidden(
                encoded[0].prefix, [encoded[row].rest + written[row] for row in rows]
            )
            for row, state in zip(rows, last[:, -1], strict=True):
                options = [spelled[name][len(written[row])] for name in candidates[row]]
                best = options[int((head[options].float() @ state.float()).argmax())]
                written[row].append(best)
                candidates[row] = [
                    n for n, t in zip(candidates[row], options, strict=True) if t == best
                ]
        return [
            Reply(f"{opening} {names[0]}", len(prompt.prefix) + len(prompt.rest), len(tokens))
            for opening, names, prompt, tokens in zip(
                openings, candidates, encoded, written, strict=True
            )
        ]

    def teach(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Reasons, and is then asked for its choice, which a small model rarely gets to."""
        return self.choose(prompts, [reply.text.strip() for reply in self.explain(prompts)])

    @torch.no_grad()
    def explain(self, prompts: Sequence[Prompt]) -> list[Reply]:
        encoded = [self.encode(prompt, REASONING) for prompt in prompts]
        prefix, end = encoded[0].prefix, self.tokenizer.eos_token_id
        ids, mask = self._padded(prefix, [each.rest for each in encoded])
        with self._computing():
            generated = self.network.generate(
                input_ids=ids,
                attention_mask=mask,
                cache=self._read(prefix, len(prompts)),
                max_new_tokens=self._max_tokens,
                do_sample=False,
                eos_token_id=end,
                pad_token_id=end,
            )[:, ids.shape[1] :]
        opening = self.tokens(REASONING)
        return [
            Reply(
                self.tokenizer.decode(opening + tokens.tolist(), skip_special_tokens=True),
                len(prefix) + len(prompt.rest),
                int((tokens != end).sum()),
                None if end in tokens else CUT_OFF,
            )
            for prompt, tokens in zip(encoded, generated, strict=True)
        ]

    def answer(self, opening: str, text: str) -> list[int]:
        """The tokens that end an answer after its opening."""
        return [*self.continuation(opening, text), self.tokenizer.eos_token_id]

    def forget(self) -> None:
        """Call when the weights have changed."""
        self._prefixes.clear()

    def _computing(self) -> torch.autocast:
        """An adapter's weights are float32, but its products need not be."""
        return torch.autocast(self.device.type, torch.bfloat16, self._dtype == torch.bfloat16)

    def _read(self, prefix: tuple[int, ...], batch: int) -> Any:
        """The keys and values of a prefix. In training they are computed anew, with gradients."""
        cache = None if torch.is_grad_enabled() else self._prefixes.get(prefix)
        if cache is None:
            ids = torch.tensor([prefix], device=self.device)
            cache = self.network.get_decoder()(input_ids=ids, use_cache=True).cache
        if not torch.is_grad_enabled():
            self._prefixes[prefix], cache = cache, copy.deepcopy(cache)
        cache.batch_repeat_interleave(batch)
        return cache

    def _padded(
        self, prefix: tuple[int, ...], rests: Sequence[list[int]]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Token ids and their mask, with the padding between the prefix and the rest."""
        width = max(map(len, rests))
        rows = [[*prefix, *[-1] * (width - len(rest)), *rest] for rest in rests]
        ids = torch.tensor(rows, device=self.device)
        return ids.clamp(min=0), (ids >= 0).long()
