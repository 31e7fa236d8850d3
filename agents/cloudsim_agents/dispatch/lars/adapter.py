"""LoRA adapters, kept in the checkpoint format of the other learned agents."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field

from cloudsim_agents.dispatch.lars import int8
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.lars.speaker import extra
from cloudsim_agents.learning import checkpoint
from cloudsim_bridge import BridgeError, checked, settings
from cloudsim_bridge.bounds import Positive

KIND = "LarsAdapter"


@settings
class Lora:
    r: Annotated[int, Field(ge=1, le=1024)]
    alpha: Positive
    dropout: Annotated[float, Field(ge=0, lt=1)]
    modules: list[str]

    def attach(self, model: LocalModel) -> None:
        peft = extra("peft")
        config = peft.LoraConfig(
            r=self.r, lora_alpha=self.alpha, lora_dropout=self.dropout, target_modules=self.modules
        )
        try:
            peft.inject_adapter_in_model(config, model.network)
        except ValueError as error:
            raise BridgeError(f"lora.modules does not fit the model: {error}") from error
        for weight in weights(model).values():
            weight.data = weight.data.float()
        model.network.eval()


def weights(model: LocalModel) -> dict[str, torch.nn.Parameter]:
    return {name: weight for name, weight in model.network.named_parameters() if "lora_" in name}


def save(path: Path, model: LocalModel, lora: Lora, facts: Mapping[str, Any]) -> None:
    halved = {name: weight.half() for name, weight in weights(model).items()}
    checkpoint.write(path, halved, {"policy": KIND, "lora": asdict(lora), **facts})


def assign(model: LocalModel, tensors: Mapping[str, torch.Tensor]) -> None:
    own = weights(model)
    if {n: w.shape for n, w in own.items()} != {n: t.shape for n, t in tensors.items()}:
        raise BridgeError("the adapter was trained on another base model; set agent.model=null")
    with torch.no_grad():
        for name, weight in own.items():
            weight.copy_(tensors[name])
    model.forget()


def load(
    source: str | Path, base: str | None, device: str, max_tokens: int
) -> tuple[LocalModel, dict[str, Any]]:
    """The tuned model, and the facts of its training. `base` replaces the model that those name."""
    tensors, facts = checkpoint.find(source, KIND)
    model = LocalModel(base or facts["model"], facts["quantization"], device, max_tokens)
    # Merged, it decides half as fast again.
    merges = facts["quantization"] == "none" or model.has_own_int8
    int8.widen(model.network)
    checked(Lora, facts["lora"], "the checkpoint's lora").attach(model)
    assign(model, tensors)
    if merges:
        for module in model.network.modules():
            if isinstance(module, extra("peft").tuners.lora.LoraLayer):
                module.merge()
    return model, facts | {"checksum": checkpoint.checksum(tensors)}
