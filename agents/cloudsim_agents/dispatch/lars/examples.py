"""A sample as tokens, and the loss on it (equation 18)."""

from typing import NamedTuple

import torch

from cloudsim_agents.dispatch.lars.dataset import Sample
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.lars.prompts import CHOICE, REASONING


class Example(NamedTuple):
    """A prompt, and after it each of its answers as a branch."""

    prefix: tuple[int, ...]
    tokens: list[int]
    branches: list[int]
    targets: dict[int, list[int]]
    """For each place that is to predict a token, all that are right."""


def encode(model: LocalModel, sample: Sample, openings: list[str]) -> Example:
    """`openings` are those of the answers to teach: the bare choice, the reasoning, or both."""
    names = sample.prompt.names
    texts = {CHOICE: names[sample.vm], REASONING: sample.text.removeprefix(REASONING).strip()}
    prompts = [model.encode(sample.prompt, opening) for opening in openings]
    same = (len(set(column)) == 1 for column in zip(*(p.rest for p in prompts), strict=False))
    shared = next((at for at, alike in enumerate(same) if not alike), 0)
    spelled = [model.continuation(CHOICE, f" {names[vm]}") for vm in (sample.vm, *sample.twins)]
    twins = [name[0] for name in spelled] if all(len(name) == 1 for name in spelled) else []
    tokens, branches = prompts[0].rest[:shared], [0] * shared
    targets: dict[int, list[int]] = {}
    for branch, (opening, prompt) in enumerate(zip(openings, prompts, strict=True), 1):
        answer = model.answer(opening, f" {texts[opening]}")
        rights = [[token] for token in answer]
        if twins and twins[0] in answer:  # until it has named one, any twin will do
            rights[answer.index(twins[0])] = twins
        tokens += prompt.rest[shared:]
        targets |= dict(enumerate(rights, len(tokens) - 1))
        tokens += answer[:-1]
        branches += [branch] * (len(tokens) - len(branches))
    return Example(prompts[0].prefix, tokens, branches, targets)


def loss(model: LocalModel, examples: list[Example]) -> torch.Tensor:
    """−log P(answer | prompt), summed. Only answers get logits, which masks the prompt."""
    hidden = model.hidden(
        examples[0].prefix, [each.tokens for each in examples], [each.branches for each in examples]
    )
    places = [
        (row, at - len(each.tokens)) for row, each in enumerate(examples) for at in each.targets
    ]
    rows, columns = map(list, zip(*places, strict=True))
    logits = model.network.get_output_embeddings()(hidden[rows, columns]).float()
    rights = [torch.tensor(right) for each in examples for right in each.targets.values()]
    tokens = torch.nn.utils.rnn.pad_sequence(rights, True, -1).to(model.device)
    right = logits.gather(1, tokens.clamp(min=0)).masked_fill(tokens < 0, -torch.inf)
    return (logits.logsumexp(1) - right.logsumexp(1)).sum()
