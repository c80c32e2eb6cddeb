"""How much each frame attends to the reference frame, measured while a video is generated."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.overrides import TorchFunctionMode

from footage.canvas import padded
from generation.wan.painter import explained, load_model, sample
from generation.wan.preflight import preflight
from generation.wan.settings import FRAMES_A_LATENT, Wan
from paintjury.progress import Progress

MOST_LOGITS = 2**27  # at a time: half a gigabyte


def reference_attention(wan: Wan, painting: Image.Image, progress: Progress) -> np.ndarray:
    """For each frame after the first, in the model's order: the mean over its tokens, heads, layers and steps."""
    wan = wan.model_copy(update={"approximate": False, "compile": False, "guidance": 1})
    with explained(wan):
        model, prompts, _ = load_model(wan, preflight(wan))
        with probing(model.pipeline.transformer, (wan.frames - 1) // FRAMES_A_LATENT + 1) as shares:
            sample(model, wan, padded(painting, (wan.width, wan.height))[0], prompts, progress)
    return torch.stack(shares).mean(dim=0).cpu().numpy().repeat(FRAMES_A_LATENT)


def reference_shares(query: torch.Tensor, key: torch.Tensor, frames: int) -> torch.Tensor:
    """P(the first frame | not a token's own frame), for each later frame. Both are heads by tokens by channels.

    It takes a few rows of one frame at a time. Leaving the own frame out of the softmax is the conditioning itself,
    and stays exact where nearly all attention is on it.
    """
    heads, tokens, channels = query.shape
    each, keys = tokens // frames, key.float().mT / channels**0.5
    shares = torch.zeros(frames - 1, device=query.device)
    for frame in range(1, frames):
        own = slice(frame * each, (frame + 1) * each)
        for rows in query[:, own].float().split(max(1, MOST_LOGITS // (heads * tokens)), dim=1):
            logits = rows @ keys
            logits[..., own] = -torch.inf
            shares[frame - 1] += logits.softmax(dim=-1)[..., :each].sum() / (heads * each)
    return shares


@contextmanager
def probing(transformer: Any, frames: int) -> Iterator[list[torch.Tensor]]:
    """Gives a list that gains `reference_shares` at each self-attention, from the very queries and keys it is given."""
    shares: list[torch.Tensor] = []

    class Listener(TorchFunctionMode):
        within = False

        def __torch_function__(self, function: Any, _: Any, arguments: Any = (), named: Any = None) -> Any:
            if self.within and function is torch.nn.functional.scaled_dot_product_attention:
                given = dict(zip(("query", "key"), arguments, strict=False)) | (named or {})
                shares.append(reference_shares(given["query"][0], given["key"][0], frames))
            return function(*arguments, **(named or {}))

    with ExitStack() as stack:
        listener = stack.enter_context(Listener())
        for block in transformer.blocks:
            stack.enter_context(block.attn1.register_forward_pre_hook(lambda *_: setattr(listener, "within", True)))
            stack.enter_context(block.attn1.register_forward_hook(lambda *_: setattr(listener, "within", False)))
        yield shares
