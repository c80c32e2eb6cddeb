import numpy as np
import pytest
import torch
import transformers

from generation import segmenting
from paintjury.errors import PaintjuryError
from tests.makers import picture


@pytest.fixture(scope="module")
def tiny_sam(tmp_path_factory):
    folder, small = tmp_path_factory.mktemp("sam"), {"hidden_size": 32, "num_attention_heads": 2}
    layers = small | {"intermediate_size": 32, "num_layers": 1}
    backbone = {
        "model_type": "sam3_vit_model",
        "image_size": 112,
        "pretrain_image_size": 112,
        "window_size": 4,
        "global_attn_indexes": [1],
    }
    backbone |= small | {"intermediate_size": 32, "num_hidden_layers": 2}
    letters = [*"abcdefghijklmnopqrstuvwxyz"]
    words = [*letters, *(f"{each}</w>" for each in letters), "<|startoftext|>", "<|endoftext|>"]
    config = transformers.Sam3Config(
        vision_config={"backbone_config": backbone, "fpn_hidden_size": 32},
        text_config=small | {"intermediate_size": 32, "num_hidden_layers": 1, "vocab_size": 54, "projection_dim": 32},
        geometry_encoder_config=layers,
        detr_encoder_config=layers,
        detr_decoder_config=layers | {"num_queries": 4},
        mask_decoder_config=small,
    )
    torch.manual_seed(0)
    transformers.Sam3Model(config).save_pretrained(folder)
    tokenizer = transformers.CLIPTokenizer(
        vocab={word: number for number, word in enumerate(words)}, merges=[], pad_token="<|endoftext|>"
    )
    transformers.Sam3Processor(
        transformers.Sam3ImageProcessor(size={"height": 112, "width": 112}), tokenizer
    ).save_pretrained(folder)
    return folder


def test_its_mask_is_the_union_of_stock_transformers_for_each_subject(tiny_sam, monkeypatch):
    monkeypatch.setattr(segmenting, "LEAST_SCORE", 0.0)
    image, expected = picture(), []
    model, processor = (kind.from_pretrained(tiny_sam) for kind in (transformers.Sam3Model, transformers.Sam3Processor))
    for subject in segmenting.SUBJECTS:
        with torch.no_grad():
            found = model(**processor(images=image, text=subject, return_tensors="pt"))
        expected += processor.post_process_instance_segmentation(found, 0.0, target_sizes=[(64, 96)])[0]["masks"]
    mask = segmenting.load_segmenter(str(tiny_sam))(np.array(image))
    assert mask.any() and (mask == np.any(expected, axis=0)).all()


def test_another_kind_of_model_is_refused(tiny_wan):
    with pytest.raises(PaintjuryError, match="SAM 3"):
        segmenting.load_segmenter(str(tiny_wan()["base"] / "text_encoder"))
