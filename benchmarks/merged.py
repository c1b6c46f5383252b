"""Writes the default asker as an ordinary checkpoint, for the peers of benchmarks.speed."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from selftalk_ros.models.presets import read_preset

POSITIONS = "model.vision_model.embeddings.position_embedding.weight"


def write_asker(folder: Path, side: int = 0) -> Path:
    """With its adapter merged, for pictures of that side in pixels: by default, the preset's."""
    from safetensors.torch import load_file, save_file

    part = read_preset("default").asker
    source, side = part.weights_folder(), side or part.options["side"]
    shutil.copytree(
        source, folder, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True
    )
    weights, lora = (
        load_file(source / "model.safetensors"),
        load_file(part.folder / part.options["lora"]),
    )
    for layer in {name.rpartition(".")[0] for name in lora}:
        change = lora[f"{layer}.lora_B"].float() @ lora[f"{layer}.lora_A"].float()
        weights[f"{layer}.weight"] = weights[f"{layer}.weight"].float() + change

    config = json.loads((folder / "config.json").read_text())
    vision = config["vision_config"]
    step, across = vision["image_size"] // side, vision["image_size"] // vision["patch_size"]
    grid = weights[POSITIONS].unflatten(0, (across, across))
    weights[POSITIONS] = grid[::step, ::step].flatten(0, 1).contiguous()
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    tile = {"longest_edge": side}
    tokens = (side // vision["patch_size"] // config["scale_factor"]) ** 2
    for name, changes in {
        "config.json": {"vision_config": vision | {"image_size": side}},
        "preprocessor_config.json": {"size": tile, "max_image_size": tile},
        "processor_config.json": {"image_seq_len": tokens},
    }.items():
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | changes))
    return folder
