"""Where an image model's files are, and which version of them."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from expert_router.core.errors import InputError, on_os_error

SETTINGS = ("*.json", "*.txt", "*.jinja", "*.model")
WEIGHTS = ("model.safetensors", "model-*.safetensors")
"""Nothing else is downloaded or read: no code, and no pickle."""


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """A hub name, or a folder's own name without the path to it."""
    folder: Path
    is_from_hub: bool

    def complete(self) -> str:
        """Make sure of the weights, and give their version: the hub's commit, or a digest of the files."""
        if self.is_from_hub:
            _download(self.name, (*SETTINGS, *WEIGHTS), self.folder.name)
        with on_os_error(InputError, f"The image model {self.name} cannot be read"):
            self._check_weights()
            if self.is_from_hub:
                return self.folder.name
            files = sorted({file for kind in (*SETTINGS, *WEIGHTS) for file in self.folder.glob(kind)})
            digests = [
                (file.name, _digest(file, file.stat().st_size, file.stat().st_mtime_ns)) for file in files
            ]
        return hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:16]

    def _check_weights(self) -> None:
        index = self.folder / "model.safetensors.index.json"
        needed = (
            set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {WEIGHTS[0]}
        )
        present = {file.name for kind in WEIGHTS for file in self.folder.glob(kind)}
        if WEIGHTS[0] not in present and not needed <= present:
            raise InputError(
                f"The image model {self.name} lacks its weights in safetensors format. Other formats can run "
                "code and are not read. If you trust them, load the model and call save_pretrained."
            )
        for name in [WEIGHTS[0]] if WEIGHTS[0] in present else sorted(needed):
            self._check_whole(name)

    def _check_whole(self, name: str) -> None:
        """Opening it compares its header with its size, and reads no weight."""
        from safetensors import SafetensorError, safe_open

        try:
            safe_open(self.folder / name, "np")
        except SafetensorError as error:
            raise InputError(
                f"The file {name} of the image model {self.name} is cut short or damaged. Copy or download "
                f"it again. {error}"
            ) from error


@lru_cache(maxsize=256)
def _digest(file: Path, _size: int, _changed: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def find_model(source: str) -> ModelFiles:
    """A folder comes before the hub. Of a hub's model, only the settings are downloaded so far."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return ModelFiles(folder.resolve().name, folder.resolve(), is_from_hub=False)
    if folder.exists() or source.startswith((".", "~")) or folder.is_absolute() or source.count("/") != 1:
        raise InputError(
            f"The image model {source} is not a folder, nor a hub name such as microsoft/resnet-50."
        )
    return ModelFiles(source, _download(source, SETTINGS), is_from_hub=True)


def _download(name: str, kinds: tuple[str, ...], revision: str | None = None) -> Path:
    """The hub is asked only if no whole copy is on this machine."""
    from huggingface_hub import snapshot_download

    def download(local_files_only: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=list(kinds),
                ignore_patterns="*/*",
                local_files_only=local_files_only,
            )
        )

    try:
        with suppress(OSError):
            folder = download(local_files_only=True)
            # Another program may have fetched only some of the files, and left no list of the rest.
            if any(folder.glob("*processor_config.json")) and (
                kinds == SETTINGS or any(folder.glob("model*.safetensors"))
            ):
                return folder
        return download(local_files_only=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The image model {name} is not a folder, and could not be downloaded from huggingface.co. "
            + str(error).strip().partition("\n")[0]
        ) from error
