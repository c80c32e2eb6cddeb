import shutil

import diffusers
import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from analysis import score_report
from footage import open_dataset
from generation import generate_dataset, load_generator
from generation.training import run
from generation.training.examples import Example, encode
from generation.training.learner import TIMESTEPS, Learner, model_inputs
from generation.training.settings import Training
from generation.wan import painter
from metrics import Scorer
from paintjury.errors import PaintjuryError
from paintjury.folders import cache_folder
from tests.generation.stock import assert_same, stock_frames
from tests.makers import difference, generated, make_dataset, picture

SHAPE = {"width": 64, "height": 64, "frames": 9, "device": "cpu"}


@pytest.fixture
def data(tmp_path):
    folder = make_dataset(tmp_path / "data", ["a", "b", "c", "d"])
    shutil.rmtree(folder / "methods")
    return folder


@pytest.fixture
def settings(tiny_wan):
    usual = {"name": "run", "rank": 4, "epochs": 2, "learning_rate": 0.01, "test": ["d"], **SHAPE}
    return lambda kind="5b", **more: Training(**usual | {"base": str(tiny_wan(kind)["base"])} | more)


def few_steps(data):
    for file in data.glob("methods/*/method.toml"):
        file.write_text("steps = 2\n" + file.read_text())


@pytest.mark.parametrize("kind", ["5b", "14b"])
def test_the_loss_falls_and_stock_diffusers_runs_the_checkpoint_as_we_do(data, settings, tiny_wan, kind):
    trained = run.train_lora(data, settings(kind, epochs=8))
    assert trained.losses["fixed_loss"].iloc[-1] < 0.9 * trained.losses["fixed_loss"].iloc[0]
    assert len(trained.methods) == 8 and trained.held_out == ["d"]
    few_steps(data)
    assert generate_dataset(data, ["run-epoch8"])[0].generated == ["d"]
    given = tiny_wan(kind) | {"steps": 2, "lora": data / "methods" / "run-epoch8" / "lora.safetensors"}
    expected = stock_frames(given, picture(3))
    assert_same(generated(data, "run-epoch8", "d")[0], expected[::-1])
    assert difference(expected, stock_frames(given | {"lora": None}, picture(3))) > 0.1


@pytest.mark.parametrize("stopped_at", [1, 2, 3])
def test_a_resumed_run_equals_an_unbroken_one(data, settings, monkeypatch, stopped_at):
    whole = run.train_lora(data, settings(name="whole", batch=2, epochs=3))
    monkeypatch.setattr(run, "SECONDS_BETWEEN_SAVES", 0)
    step, steps = Learner.step, iter(range(99))
    with monkeypatch.context() as broken, pytest.raises(KeyboardInterrupt):
        broken.setattr(Learner, "step", lambda *given: step(*given) if next(steps) < stopped_at else interrupt())
        run.train_lora(data, settings(batch=2))
    assert run.train_lora(data, settings(batch=2)).resumed_at == stopped_at
    assert run.train_lora(data, settings(batch=2, epochs=3)).losses.equals(whole.losses)
    one, other = ((data / "methods" / f"{name}-epoch3" / "lora.safetensors").read_bytes() for name in ("whole", "run"))
    assert one == other
    with pytest.raises(PaintjuryError, match="begun with another rank"):
        run.train_lora(data, settings(batch=2, rank=8))


def test_another_runs_methods_are_never_replaced_and_a_damaged_cache_is_mended(data, settings):
    run.train_lora(data, settings(epochs=1))
    shutil.rmtree(data / "training")
    with pytest.raises(PaintjuryError, match="run-epoch1: is a method from another run"):
        run.train_lora(data, settings(direction="forward"))
    for file in (cache_folder() / "latents").iterdir():
        file.write_bytes(b"")
    assert run.train_lora(data, settings(name="new", epochs=1)).methods == ["new-epoch1"]
    assert "device" not in (data / "methods" / "new-epoch1" / "method.toml").read_text()


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("kind", ["5b", "14b"])
@pytest.mark.parametrize("way", [{}, {"direction": "forward"}, {"variations": "photos"}])
def test_training_gives_the_model_what_generating_does(data, settings, kind, way, monkeypatch):
    (photos := data / "photos").mkdir()
    for id in "abcd":
        picture(9).save(photos / f"{id}.png")
    way = way | ({"variations": str(photos), "prompt": "oil process"} if "variations" in way else {})
    run.train_lora(data, settings(kind, epochs=1, **way))
    few_steps(data)
    calls, forward = [], diffusers.WanTransformer3DModel.forward
    monkeypatch.setattr("generation.wan.model.modulate_by_frame", lambda _: None)
    painter.resident.release()
    monkeypatch.setattr(
        diffusers.WanTransformer3DModel, "forward", lambda self, **given: calls.append(given) or forward(self, **given)
    )
    generate_dataset(data, ["run-epoch1"], with_trained=True)
    painter.resident.release()

    dataset = open_dataset(data)
    example = Example(wan := load_generator(dataset.methods["run-epoch1"]), dataset.paintings["a"])
    cached = [load_file(file) for file in (cache_folder() / "latents").iterdir()]
    pipeline = diffusers.WanImageToVideoPipeline.from_pretrained(wan.base)
    fresh = encode(pipeline, example.clip())
    (tensors,) = [each for each in cached if torch.equal(each["latents"], fresh["latents"])]
    noise = torch.randn(tensors["latents"].shape, generator=torch.Generator().manual_seed(0))
    ours = model_inputs(tensors, noise, calls[0]["timestep"].max().item() / TIMESTEPS)
    for name, value in ours.items():
        assert value is calls[0][name] or torch.allclose(value, calls[0][name].float(), atol=1e-4), name
    assert kind == "14b" or torch.allclose(tensors["latents"][:, :, :1], tensors["condition"], atol=1e-5)

    # A model that gave its training clip would give the truth.
    frames = np.array(example.clip())
    monkeypatch.setattr(painter, "sample", lambda *_: (frames, {}))
    process = wan.paint(picture(0), lambda _: None).frames
    assert len(process) == 9 - bool(way) and np.asarray(process[0]).min() == 255
    assert difference(process[-1], picture(0).resize(process[-1].size)) < 1
    painter.resident.release()


def test_train_generate_and_score_give_table_4_without_the_training_paintings(data, settings, quick_protocol):
    for direction in ("forward", "reverse"):
        trained = run.train_lora(data, settings(name=None, direction=direction, test=[], holdout=0.5))
    few_steps(data)
    generate_dataset(data, ["base-*"], with_trained=True)
    scorer = Scorer(quick_protocol, "lpips,fid")
    scores = scorer.score(data)
    assert sorted({*scores.per_painting["painting"]}) == trained.held_out and "was trained on them" in scores.notes[0]
    (table,) = [section.table for section in score_report(scores).sections if section.name == "by_tag"]
    assert [*dict.fromkeys(table.groups)] == ["", "forward", "reverse"] and [row[1].text for row in table.rows] == [
        "1",
        "2",
    ]
    unfair = scorer.score(data, with_trained=True)
    assert unfair.per_painting["painting"].nunique() == 4
    assert r"\footnotesize NOT A FAIR TEST" in score_report(unfair).sections[0].table.to_latex()
    shutil.copy(data / "paintings" / f"{trained.paintings[0]}.png", data / "paintings" / "renamed.png")
    dataset = open_dataset(data)
    assert dataset.methods["base-reverse-epoch1"].trained_on(dataset.paintings["renamed"])


def test_an_editing_pipeline_makes_the_variations_once(data, settings, tmp_path):
    torch.manual_seed(0)
    blocks = {"block_out_channels": (8,), "norm_num_groups": 4}
    unet = diffusers.UNet2DConditionModel(
        8,
        8,
        4,
        down_block_types=("CrossAttnDownBlock2D",),
        up_block_types=("CrossAttnUpBlock2D",),
        layers_per_block=1,
        cross_attention_dim=8,
        attention_head_dim=2,
        **blocks,
    )
    vae = diffusers.AutoencoderKL(
        3, 3, ("DownEncoderBlock2D",) * 4, ("UpDecoderBlock2D",) * 4, (8,) * 4, norm_num_groups=4
    )
    text = transformers.CLIPTextConfig(
        vocab_size=4, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2
    )
    words = {"a": 0, "a</w>": 1, "<|startoftext|>": 2, "<|endoftext|>": 3}
    tokenizer = transformers.CLIPTokenizer(vocab=words, merges=[], model_max_length=8)
    parts = (vae, transformers.CLIPTextModel(text), tokenizer, unet, diffusers.DDIMScheduler(), None, None, None, False)
    diffusers.StableDiffusionInstructPix2PixPipeline(*parts).save_pretrained(editor := tmp_path / "editor")
    given = {"editor": str(editor), "edits": ["a", "a a"], "epochs": 1}
    with pytest.raises(PaintjuryError, match="depends on its medium"):
        run.train_lora(data, settings(**given))
    run.train_lora(data, settings(**given, prompt="oil"))
    assert len([*data.glob("training/variations/*/*.png")]) == 8
    shutil.rmtree(editor)
    assert run.train_lora(data, settings(**given | {"epochs": 2}, prompt="oil")).resumed_at == 6
    few_steps(data)
    generate_dataset(data, ["run-epoch2"])
    assert len(generated(data, "run-epoch2", "d")[0]) == 8


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"test": ["x"]}, "no painting x"),
        ({"test": [*"abcd"]}, "no truth left"),
        ({"width": 70}, "would round"),
        ({"variations": "nowhere", "prompt": "oil"}, "is not a folder"),
        ({"kind": "vace"}, "another kind of Wan"),
        (
            {"learning_rate": 1, "base": "Wan-AI/Wan2.2-TI2V-5B-Diffusers", "device": None},
            "GPU|could not be downloaded",
        ),
    ],
)
def test_what_cant_be_trained_is_refused_before_any_method_is_made(data, settings, wrong, said):
    with pytest.raises(PaintjuryError, match=said):
        run.train_lora(data, settings(**wrong))
    assert not (data / "methods").exists()
