"""The contact sheet, for a person to check a curation by."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paintjury.folders import replacing

WIDTH, COLUMNS, LINE = 1600, 9, 22
GREEN = "#19d824"


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def write_sheet(
    views: Sequence[np.ndarray],
    corners: np.ndarray | None,
    tiles: Sequence[tuple[str, np.ndarray]],
    lines: Sequence[str],
    path: Path,
) -> None:
    """The first and last view, ruled in the video's pixels and with the canvas outlined, and then each frame."""
    scale, font = WIDTH / 2 / views[0].shape[1], ImageFont.load_default(16)
    top, tall = LINE * (len(lines) + 1), round(views[0].shape[0] * scale)
    wide = WIDTH // COLUMNS
    high = round(wide * tiles[0][1].shape[0] / tiles[0][1].shape[1]) + LINE if tiles else 0
    sheet = Image.new("RGB", (WIDTH, top + tall + 8 + high * -(-len(tiles) // COLUMNS)), "white")
    pen = ImageDraw.Draw(sheet)
    pen.multiline_text((8, 8), "\n".join(lines), "black", font, spacing=LINE - 16)
    for number, view in enumerate(views):
        left = number * WIDTH // 2
        sheet.paste(Image.fromarray(view).resize((WIDTH // 2, tall)), (left, top))
        if corners is not None:
            pen.polygon([(left + x * scale, top + y * scale) for x, y in corners], outline=GREEN, width=2)
            continue
        step = 100 * max(1, round(view.shape[1] / 900))
        for y, x in np.ndindex(-(-view.shape[0] // step), -(-view.shape[1] // step)):
            at = (left + x * step * scale, top + y * step * scale)
            pen.circle(at, 3, GREEN)
            pen.text(
                at, f" {x * step},{y * step}", "white", ImageFont.load_default(12), stroke_width=2, stroke_fill="black"
            )
    for number, (label, tile) in enumerate(tiles):
        x, y = number % COLUMNS * wide, top + tall + 8 + number // COLUMNS * high
        sheet.paste(Image.fromarray(tile).resize((wide - 4, high - LINE)), (x + 2, y))
        pen.text((x + 4, y + high - LINE), label, "black", font)
    with replacing(path) as partial:
        sheet.save(partial, quality=90)
