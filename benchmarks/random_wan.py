"""Wan pipelines and LoRAs with seeded random weights: tiny for the tests, and at the 5B's shape for timing."""

from pathlib import Path

import diffusers
import peft
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from generation.training.learner import LAYERS as LORA_LAYERS

WORDS = "<pad> <unk> Painting process step by . in , oil pencil"
TRANSFORMER_5B = {"num_layers": 30, "num_attention_heads": 24, "ffn_dim": 14336, "in_channels": 48, "out_channels": 48}
VAE_2_2 = {"is_residual": True, "in_channels": 12, "out_channels": 12, "patch_size": 2, "scale_factor_spatial": 16}
VAE_5B = VAE_2_2 | {"base_dim": 160, "decoder_base_dim": 256, "z_dim": 48}


def random_vae(z_dim: int, **shape: object) -> diffusers.AutoencoderKLWan:
    return diffusers.AutoencoderKLWan(z_dim=z_dim, latents_mean=[0.0] * z_dim, latents_std=[1.0] * z_dim, **shape)


def scheduler() -> diffusers.UniPCMultistepScheduler:
    return diffusers.UniPCMultistepScheduler(prediction_type="flow_prediction", use_flow_sigmas=True, flow_shift=5.0)


def write_tiny(kind: str, folder: Path) -> tuple[Path, Path]:
    """A base of the kind "5b", "14b" or "vace", and a LoRA for it."""
    torch.manual_seed(0)
    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS.split())}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    text = transformers.UMT5Config(vocab_size=16, d_model=32, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
    vae = {"base_dim": 8, "z_dim": 8, "dim_mult": [1, 1, 1, 1], "num_res_blocks": 1}
    parts = {
        "tokenizer": transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>"),
        "text_encoder": transformers.UMT5EncoderModel(text),
        "vae": random_vae(**vae | (VAE_2_2 if kind == "5b" else {})),
        "scheduler": scheduler(),
    }
    shape = {"num_layers": 3, "num_attention_heads": 2, "attention_head_dim": 12, "ffn_dim": 48, "text_dim": 32}
    shape |= {"in_channels": 8, "out_channels": 8}
    if kind == "vace":
        model = diffusers.WanVACETransformer3DModel(**shape, vace_layers=[0, 2], vace_in_channels=80)
        pipeline = diffusers.WanVACEPipeline(transformer=model, **parts)
    else:
        if kind == "14b":
            shape |= {"in_channels": 20, "image_dim": 8, "added_kv_proj_dim": 24}
            sight = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
            parts["image_encoder"] = transformers.CLIPVisionModel(transformers.CLIPVisionConfig(**sight))
            parts["image_processor"] = transformers.CLIPImageProcessor()
        model = diffusers.WanTransformer3DModel(**shape)
        pipeline = diffusers.WanImageToVideoPipeline(transformer=model, expand_timesteps=kind == "5b", **parts)
    pipeline.save_pretrained(folder / "base")
    return folder / "base", write_lora(model, folder / "lora.safetensors", rank=4)


def write_lora(model: torch.nn.Module, file: Path, rank: int) -> Path:
    """In diffusers' naming, on the layers that the published LoRA has. `model` is left as it was."""
    model.add_adapter(peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=LORA_LAYERS, init_lora_weights=False))
    tensors = peft.get_peft_model_state_dict(model)
    save_file({f"transformer.{key}": tensor.contiguous() for key, tensor in tensors.items()}, file)
    model.unload_lora()
    return file
