"""Finding hands and brushes with SAM 3, which takes its subjects as words and so needs no training for ours."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import transformers

from paintjury.errors import PaintjuryError, root_cause

SUBJECTS = ("hand", "arm", "paintbrush", "pencil")
LEAST_SCORE = 0.4


def load_segmenter(name: str) -> Callable[[np.ndarray], np.ndarray]:
    """`name` is a hub repository or a folder. The result gives a mask for an RGB image."""
    transformers.utils.logging.disable_progress_bar()
    try:
        processor = transformers.Sam3Processor.from_pretrained(name)
        kind: Any = transformers.Sam3Model
        model, loaded = kind.from_pretrained(name, use_safetensors=True, output_loading_info=True)
    except Exception as error:  # the download clients share no base class
        raise PaintjuryError(
            f"{name}: can't be loaded as a SAM 3 model ({root_cause(error)}). facebook/sam3 needs its licence accepted "
            "and `hf auth login`. Or give a folder, or --masks temporal."
        ) from error
    if loaded["missing_keys"]:
        raise PaintjuryError(f"{name}: lacks {len(loaded['missing_keys'])} of SAM 3's weights. Get a whole copy.")
    model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
    words = [processor(text=subject, return_tensors="pt").to(model.device) for subject in SUBJECTS]

    @torch.no_grad()
    def segment(image: np.ndarray) -> np.ndarray:
        pixels = processor(images=image, return_tensors="pt")["pixel_values"].to(model.device)
        seen, mask = model.get_vision_features(pixel_values=pixels), np.zeros(image.shape[:2], bool)
        for each in words:
            found = model(vision_embeds=seen, input_ids=each["input_ids"], attention_mask=each["attention_mask"])
            (instances,) = processor.post_process_instance_segmentation(found, LEAST_SCORE, target_sizes=[mask.shape])
            if len(instances["masks"]):
                mask |= instances["masks"].bool().any(dim=0).cpu().numpy()
        return mask

    return segment
