"""A LoRA on a Wan transformer, learning by flow matching."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import peft
import torch
from accelerate import Accelerator
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from generation.wan.speedups import modulate_by_frame
from paintjury.errors import PaintjuryError
from paintjury.folders import replacing

LAYERS = ["to_q", "to_k", "to_v", "to_out.0", "ffn.net.0.proj", "ffn.net.2"]  # the published LoRA's
TIMESTEPS, LONGEST_GRADIENT, WEIGHT_DECAY = 1000, 1.0, 0.01

Tensors = Mapping[str, torch.Tensor]


def model_inputs(example: Tensors, noisy: torch.Tensor, sigma: float) -> dict[str, Any]:
    """As the pipeline calls its transformer. The 5B's first frame is the input itself, at a timestep of 0."""
    if (mask := example.get("mask")) is not None:
        states = (1 - mask) * example["condition"] + mask * noisy
        timestep = (mask[0, 0, :, ::2, ::2] * sigma * TIMESTEPS).flatten()[None]
    else:
        states = torch.cat([noisy, example["condition"]], dim=1)
        timestep = torch.full((1,), sigma * TIMESTEPS, device=noisy.device)
    prompt, sight = example["prompt"], example.get("sight")
    return {
        "hidden_states": states.to(prompt.dtype),
        "timestep": timestep,
        "encoder_hidden_states": prompt,
        "encoder_hidden_states_image": None if sight is None else sight.to(prompt.dtype),
    }


class Learner:
    """`shift` is the sampler's, so that training spends its effort where sampling spends its steps."""

    def __init__(self, transformer: Any, rank: int, rate: float, shift: float, by_frame: bool, seed: int) -> None:
        self.shift, self.device, self.dtype = shift, transformer.device, transformer.dtype
        transformer.requires_grad_(False)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            transformer.add_adapter(peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=LAYERS))
        self.weights = {name: each for name, each in transformer.named_parameters() if each.requires_grad}
        for each in self.weights.values():
            each.data = each.data.float()  # bfloat16 would round small steps away
        transformer.enable_gradient_checkpointing()
        if by_frame:
            modulate_by_frame(transformer)
        optimizer = torch.optim.AdamW(
            self.weights.values(), rate, weight_decay=WEIGHT_DECAY, fused=self.device.type == "cuda"
        )
        self.accelerator = Accelerator(device_placement=False, mixed_precision="no")
        if self.accelerator.num_processes > 1:
            raise PaintjuryError("Training uses one GPU. Start it without accelerate launch or torchrun.")
        self.model, self.optimizer = self.accelerator.prepare(transformer, optimizer)

    def loss(self, example: Tensors, seed: int, level: float | None = None) -> torch.Tensor:
        """The noise and its `level` follow from `seed` alone, so a run that resumes needs no generator's state."""
        chance, example = (
            torch.Generator().manual_seed(seed),
            {name: each.to(self.device) for name, each in example.items()},
        )
        level = torch.rand((), generator=chance).item() if level is None else level
        sigma, clean = self.shift * level / (1 + (self.shift - 1) * level), example["latents"]
        noise = torch.randn(clean.shape, generator=chance).to(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            velocity = self.model(**model_inputs(example, (1 - sigma) * clean + sigma * noise, sigma)).sample
        errors: torch.Tensor = (velocity.float() - (noise - clean)) ** 2
        return errors[:, :, 1 if "mask" in example else 0 :].mean()

    def step(self, batch: Sequence[tuple[Tensors, int]]) -> float:
        """One update from examples and their seeds. Returns their mean loss."""
        total = 0.0
        for example, seed in batch:
            self.accelerator.backward(loss := self.loss(example, seed) / len(batch))
            total += loss.item()
        if not self.accelerator.clip_grad_norm_(self.weights.values(), LONGEST_GRADIENT).isfinite():
            raise PaintjuryError("The loss became NaN or infinite. Start a new --name with a lower --learning-rate.")
        self.optimizer.step()
        self.optimizer.zero_grad()
        return total

    def save_lora(self, path: Path) -> None:
        """In diffusers' naming. Its alpha is its rank, which is what every loader assumes."""
        tensors = peft.get_peft_model_state_dict(self.accelerator.unwrap_model(self.model))
        with replacing(path) as partial:
            save_file({f"transformer.{name}": each.cpu().contiguous() for name, each in tensors.items()}, partial)

    def save_state(self, path: Path, facts: Mapping[str, Any]) -> None:
        """One file, with no pickle in it."""
        tensors = {f"weight {name}": each.detach() for name, each in self.weights.items()}
        for place, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{place} {name}": each for name, each in state.items()}
        with replacing(path) as partial:
            save_file({name: each.cpu() for name, each in tensors.items()}, partial, {"facts": json.dumps(facts)})

    def load_state(self, path: Path) -> None:
        states: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in load_file(path).items():
            place, name = key.split()
            if place == "weight":
                self.weights[name].data.copy_(tensor)
            else:
                states.setdefault(int(place), {})[name] = tensor.clone()
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": states})


def saved_facts(path: Path) -> dict[str, Any]:
    with safe_open(path, "pt") as state:
        return dict(json.loads(state.metadata()["facts"]))
