"""Finding a network's weights, and knowing them by content."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from tqdm import tqdm

from footage.media import file_digest, files_digest
from metrics.protocol import Network, Role
from paintjury.errors import PaintjuryError, root_cause
from paintjury.folders import replacing
from paintjury.remembered import digest_of

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
WEIGHTS_FOLDER = "PAINTJURY_WEIGHTS"
STALLED_SECONDS = 20
CONFIG_FILE = "config.json"
CONFIGURED: set[Role] = {"clip", "dinov2"}


class WeightsUnavailable(PaintjuryError):
    def __init__(self, role: Role, network: Network, cause: str) -> None:
        wanted = f"folder with {CONFIG_FILE} and the weights" if role in CONFIGURED else "weights file"
        super().__init__(
            f'{network.source} {cause}. Get a copy, and name it in a protocol file: [{role}] path = "<{wanted}>".'
        )


@dataclass(frozen=True)
class Weights:
    role: Role
    network: Network
    file: Path
    digest: str


def find_weights(role: Role, network: Network, download: bool = True) -> Weights:
    """The network is asked only for what is not on this machine yet."""
    try:
        if copied := _copied(network):
            file = copied
        elif network.hub:
            file = _from_hub(network.hub, role in CONFIGURED, download)
        elif network.url:
            file = _from_url(network.url, download)
        else:
            file = _in_folder(path) if (path := Path(network.source)).is_dir() else path
        files = [file, file.with_name(CONFIG_FILE)] if role in CONFIGURED else [file]
        return Weights(role, network, file, files_digest(files))
    except Exception as error:  # the download clients share no base class
        if network.path and isinstance(error, OSError):
            raise WeightsUnavailable(role, network, f"can't be read ({error.strerror}: {error.filename})") from error
        raise WeightsUnavailable(role, network, f"could not be downloaded ({root_cause(error)})") from error


def copy_weights(weights: Weights, folder: Path) -> Path:
    """Into a folder that WEIGHTS_FOLDER can name on another machine. Returns the copy."""
    own = folder / _folder_name(weights.network)
    for file in [weights.file.with_name(CONFIG_FILE)] * (weights.role in CONFIGURED) + [weights.file]:
        with replacing(own / file.name) as partial:
            shutil.copyfile(file, partial)
    return own / weights.file.name


def _copied(network: Network) -> Path | None:
    folder = os.environ.get(WEIGHTS_FOLDER)
    files = sorted((Path(folder).expanduser() / _folder_name(network)).glob("[!.]*")) if folder else []
    return next((file for file in files if file.name != CONFIG_FILE), None)


def _folder_name(network: Network) -> str:
    return re.sub(r"[^\w.-]+", "--", network.source)[-150:].strip("-.")


def _in_folder(folder: Path) -> Path:
    return next((folder / name for name in WEIGHT_FILES if (folder / name).exists()), folder / WEIGHT_FILES[0])


def _from_hub(repository: str, configured: bool, download: bool) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in WEIGHT_FILES:
        cached = try_to_load_from_cache(repository, name)
        if isinstance(cached, str) and (not configured or Path(cached).with_name(CONFIG_FILE).exists()):
            return Path(cached)
    if not download:
        raise FileNotFoundError(repository)
    try:
        file = Path(hf_hub_download(repository, WEIGHT_FILES[0]))
    except RemoteEntryNotFoundError:
        file = Path(hf_hub_download(repository, WEIGHT_FILES[1]))
    if configured:
        hf_hub_download(repository, CONFIG_FILE)
    return file


def _from_url(url: str, download: bool) -> Path:
    """A name with a checksum is kept where torch.hub keeps it, so that torchvision's or torchmetrics' copy serves."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"))
    folder = Path(os.environ.get("TORCH_HOME", cache / "torch")).expanduser() / "hub" / "checkpoints"
    name = Path(urlsplit(url).path).name
    checksum = re.search(r"-([0-9a-f]{8,})\.", name)
    file = folder / (name if checksum else f"{digest_of(url)[:16]}-{name}")
    if download and not file.exists():
        with urlopen(url, timeout=STALLED_SECONDS) as response, replacing(file) as partial:
            size = int(response.headers.get("Content-Length", 0))
            with partial.open("wb") as target, tqdm.wrapattr(target, "write", size, desc=name, delay=1) as counted:
                shutil.copyfileobj(response, counted)
            if partial.stat().st_size < size or (checksum and not file_digest(partial).startswith(checksum[1])):
                raise ValueError("it arrived cut short or changed")
    return file
