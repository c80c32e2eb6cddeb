import diffusers
import pytest
import torch
from diffusers.models.transformers import transformer_wan

from generation import resident
from generation.wan import probe
from generation.wan.settings import Wan
from paintjury.progress import silent
from tests.makers import picture


def explicit(query, key, frames):
    """From the whole matrix, in float64."""
    attention = (query.double() @ key.double().mT / query.shape[-1] ** 0.5).softmax(dim=-1)
    by_frame = attention.unflatten(2, (frames, -1)).sum(dim=-1).unflatten(1, (frames, -1))
    shares = [by_frame[:, frame, :, 0] / (1 - by_frame[:, frame, :, frame]) for frame in range(1, frames)]
    return torch.stack([share.mean() for share in shares])


@pytest.mark.parametrize("kind", ["5b", "14b"])
def test_it_matches_the_explicit_softmax_of_stock_diffusers(tiny_wan, kind, monkeypatch):
    given, image = (
        {name: value for name, value in tiny_wan(kind).items() if name != "generator"},
        picture(size=(64, 64)),
    )
    monkeypatch.setattr(probe, "MOST_LOGITS", 50)
    wan = Wan(**given | {"base": str(given["base"]), "lora": str(given["lora"]), "frames": 17})
    ours = probe.reference_attention(wan, image, silent)
    resident.release()

    expected, attend = [], transformer_wan.dispatch_attention_fn

    def recorded(query, key, *rest, **more):
        if query.shape == key.shape:
            expected.append(explicit(query[0].transpose(0, 1), key[0].transpose(0, 1), 5))
        return attend(query, key, *rest, **more)

    monkeypatch.setattr(transformer_wan, "dispatch_attention_fn", recorded)
    pipeline = diffusers.WanImageToVideoPipeline.from_pretrained(wan.base)
    pipeline.load_lora_weights(wan.lora)
    shape = {"width": 64, "height": 64, "num_frames": 17, "num_inference_steps": 4, "guidance_scale": 1}
    pipeline(image, wan.prompt, **shape, generator=torch.Generator().manual_seed(0))
    assert len(expected) == 12 and len({*ours.round(4)}) == 4
    assert ours == pytest.approx(torch.stack(expected).mean(dim=0).repeat_interleave(4).numpy(), abs=1e-5)


def test_it_holds_only_a_few_rows_and_is_exact_where_a_frame_attends_to_itself(monkeypatch):
    torch.manual_seed(0)
    largest, softmax = [], torch.Tensor.softmax
    monkeypatch.setattr(probe, "MOST_LOGITS", 1000)
    monkeypatch.setattr(torch.Tensor, "softmax", lambda self, dim: largest.append(self.numel()) or softmax(self, dim))
    own_frame = 40 * torch.eye(4).repeat_interleave(25, dim=0)[None]
    assert probe.reference_shares(own_frame, own_frame, 4).tolist() == pytest.approx([1 / 3] * 3)
    assert max(largest) <= 1000
