"""A transformers model that a user names: checked at once, loaded late, and run off the event loop.

Models run on the CPU, one call at a time, and the wait behind a call that has begun counts towards
`tool_timeout`. Segmenters that need a prompt or give instances, such as SAM and Mask2Former, are of none of
the `KINDS`.
"""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from expert_router.core.errors import InputError
from expert_router.files.pixels import Frame
from expert_router.text.encoder import no_progress_bars
from expert_router.tools.images.evidence import ImageArguments, frame_of, image_bytes, title_of
from expert_router.tools.images.model_files import ModelFiles, find_model
from expert_router.tools.images.wording import OutputWording
from expert_router.tools.tool import Tool, ToolError, ToolOutput, ToolScope

_Arguments = TypeVar("_Arguments", bound=ImageArguments)
_MODELS_KEPT = 4

# One thread for every model: processors and loading are not safe in several, torch uses all cores by itself,
# and cases that wait their turn hold neither pixels nor a thread of the event loop's pool.
_WORKER = ThreadPoolExecutor(1, "image-models")

KINDS = {
    "ImageClassification": "IMAGE_CLASSIFICATION",
    "ZeroShotImageClassification": "ZERO_SHOT_IMAGE_CLASSIFICATION",
    "ImageTextToText": "IMAGE_TEXT_TO_TEXT",
    "ObjectDetection": "OBJECT_DETECTION",
    "ZeroShotObjectDetection": "ZERO_SHOT_OBJECT_DETECTION",
    "SemanticSegmentation": "SEMANTIC_SEGMENTATION",
}
"""Each as in `AutoModelFor...`, and as in the name of transformers' table of its classes."""

CAPTIONERS = ("blip", "git", "vision-encoder-decoder")
"""The types of model that write about an image without being given any text."""


@dataclass(frozen=True)
class ImageModel:
    files: ModelFiles
    version: str
    kind: str
    config: Any
    processor: Any
    tokenizer: Any

    @property
    def network(self) -> Any:
        return _network(self.kind, self.files.folder, self.version)

    def label(self, number: int) -> str:
        return str(self.config.id2label.get(number, f"label {number}"))

    def picture(self, frame: Frame) -> Any:
        from PIL import Image

        return Image.fromarray(frame.shown).resize(frame.size).convert("L" if self._is_grey else "RGB")

    def inputs(self, frame: Frame, **settings: Any) -> Any:
        if self._is_grey:
            settings |= {"do_convert_rgb": False, "input_data_format": "channels_first"}
        return self.processor(images=self.picture(frame), return_tensors="pt", **settings)

    @property
    def _is_grey(self) -> bool:
        parts = (getattr(self.config, part, None) for part in ("backbone_config", "vision_config", "encoder"))
        return getattr(next(filter(None, parts), self.config), "num_channels", 3) == 1

    def as_tool(
        self,
        name: str,
        description: str,
        arguments: type[_Arguments],
        answer: Callable[["ImageModel", Frame, _Arguments, OutputWording], ToolOutput],
        wording: OutputWording,
        *,
        gives_evidence: bool,
    ) -> Tool:
        def work(given: _Arguments, scope: ToolScope) -> ToolOutput:
            import torch

            frame = frame_of(given, scope)
            try:
                with torch.no_grad():
                    output = answer(self, frame, given, wording)
            except ToolError:
                raise
            except Exception as error:  # Each of hundreds of architectures fails in its own way.
                cause = _first_line(error).replace(str(self.files.folder), self.files.name)
                raise ToolError(f"The image model {self.files.name} failed: {cause}") from error
            mark = wording.mark(self.files.name, title_of(given, frame))
            return ToolOutput(f"{mark}\n{output.text}", output.picture)

        async def run(given: _Arguments, scope: ToolScope) -> ToolOutput:
            return await asyncio.wrap_future(_WORKER.submit(work, given, scope))

        described = f"{description} An image model named {self.files.name!r} answers, and may be wrong."
        identity = f"{self.files.name}@{self.version}"
        return Tool(name, described, arguments, run, image_bytes, identity, gives_evidence)


def open_model(source: str, job: str, *kinds: str) -> ImageModel:
    """Raise `InputError` unless the model is of one of these kinds, and all that it needs is here."""
    files = find_model(source)
    with _opening(files.name):
        import torch

        config = _read("AutoConfig", files)
        kind = next((kind for kind in kinds if _is_of_kind(config, kind)), None)
        if kind is None:
            raise InputError(
                f"The model {files.name} cannot {job} images: it is a "
                f"{(config.architectures or [config.model_type])[0]}. "
                f"Name one that was saved for {' or '.join(f'AutoModelFor{kind}' for kind in kinds)}."
            )
        is_captioner = kind == "ImageTextToText" and config.model_type in CAPTIONERS
        takes_text = kind.startswith("ZeroShot") or (kind == "ImageTextToText" and not is_captioner)
        processor = _read("AutoProcessor" if takes_text else "AutoImageProcessor", files)
        tokenizer = _read("AutoTokenizer", files) if is_captioner else getattr(processor, "tokenizer", None)
        # A network without weights costs nothing, and shows whether a package that it needs is missing.
        with torch.device("meta"):
            _auto_class(kind).from_config(config, trust_remote_code=False)
        return ImageModel(files, files.complete(), kind, config, processor, tokenizer)


def _read(reader: str, files: ModelFiles) -> Any:
    import transformers

    return getattr(transformers, reader).from_pretrained(files.folder, trust_remote_code=False)


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"The image model {name} needs a package that is missing: {_first_line(error).split('. ')[0]}. "
            'In the clone, run: pip install -c constraints.txt ".[images]". '
            "That extra leaves out timm and torchvision, which must match your build of torch."
        ) from error
    except Exception as error:  # Bad settings files raise every kind of error.
        raise InputError(
            f"The image model {name} cannot be used. It needs the files that save_pretrained writes for a "
            f"model and its processor, and no code of its own. {_first_line(error)}"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


def _auto_class(kind: str) -> Any:
    import transformers

    return getattr(transformers, f"AutoModelFor{kind}")


def _is_of_kind(config: Any, kind: str) -> bool:
    """A bare backbone would load as well, with a random head, so the class that was saved must match."""
    from transformers.models.auto import modeling_auto

    named = getattr(modeling_auto, f"MODEL_FOR_{KINDS[kind]}_MAPPING_NAMES").get(config.model_type, ())
    classes = {named} if isinstance(named, str) else set(named)
    return bool(classes.intersection(config.architectures or classes))


@lru_cache(maxsize=_MODELS_KEPT)
def _network(kind: str, folder: Path, _version: str) -> Any:
    """Shared by the routers of a process, such as the arms of a study."""
    with no_progress_bars():
        network, report = _auto_class(kind).from_pretrained(
            folder, dtype="float32", use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    # A captioner is built with a pooler that it never uses.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("encoder.pooler.")):
        raise ValueError(f"its file lacks weights, such as {missing[0]}, so its answers would be random.")
    return network
