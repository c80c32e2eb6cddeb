"""A training step at the 5B's real shape, with random weights, beside the same step on a stock transformer.

python -m benchmarks.training [--device cuda] [--layers 30] [--frames 81]
"""

import argparse
import time

import diffusers
import torch

from benchmarks.random_wan import TRANSFORMER_5B
from generation.training.learner import Learner

RANK = 128


def seconds_a_step(given: argparse.Namespace, ours: bool) -> tuple[float, float, float]:
    """With the first step's loss, and the peak of GPU memory. Both use peft, bfloat16 and gradient checkpointing."""
    device, on_gpu = torch.device(given.device), given.device.startswith("cuda")
    torch.manual_seed(0)
    with device:
        model = diffusers.WanTransformer3DModel(**TRANSFORMER_5B | {"num_layers": given.layers}).to(torch.bfloat16)
    learner = Learner(model, RANK, 1e-4, 5, by_frame=ours, seed=0)
    latents = torch.randn(1, 48, given.frames // 4 + 1, 30, 52)
    mask = torch.ones_like(latents[:, :1]).index_fill(2, torch.tensor(0), 0)
    example = {
        "latents": latents,
        "condition": latents[:, :, :1],
        "mask": mask,
        "prompt": torch.randn(1, 512, 4096).bfloat16(),
    }
    loss = learner.step([(example, 0)])
    if on_gpu:
        torch.cuda.reset_peak_memory_stats(device)
    began = time.perf_counter()
    for seed in range(given.steps):
        learner.step([(example, seed)])
    if on_gpu:
        torch.cuda.synchronize(device)
    return (
        (time.perf_counter() - began) / given.steps,
        loss,
        torch.cuda.max_memory_allocated(device) / 2**30 if on_gpu else 0,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    for option, default in (("layers", 30), ("frames", 81), ("steps", 5)):
        parser.add_argument(f"--{option}", type=int, default=default)
    arguments = parser.parse_args()
    results = {name: seconds_a_step(arguments, name == "Paintjury") for name in ("stock", "Paintjury")}
    for name, (seconds, first_loss, memory) in results.items():
        print(
            f"{name:10} {seconds:7.2f} s a step  {results['stock'][0] / seconds:.2f}x  "
            f"loss {first_loss:.4f}  {memory:.1f} GB"
        )
