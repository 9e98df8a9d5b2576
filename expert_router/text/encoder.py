"""Sentence embeddings."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from expert_router.core.assistant import Job
from expert_router.core.errors import InputError, ModelError
from expert_router.files.storage import cache_folder

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_EVERYDAY_SHARE = 30

Vectors = NDArray[np.float32]
_Model = TypeVar("_Model")


@contextmanager
def no_progress_bars() -> Iterator[None]:
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """Otherwise one could load the half of a model that another has downloaded so far."""
    with ExitStack() as held:
        with suppress(OSError):
            held.enter_context(FileLock(cache_folder() / "models.lock"))
        yield


def _loaded(load: Callable[..., _Model], name: str) -> _Model:
    """The hub is asked only if no copy is on this machine."""
    with _one_process_at_a_time():
        # A download that was cut short leaves a copy that fails in any of these ways.
        with suppress(OSError, ValueError, TypeError, KeyError):
            return load(local_files_only=True)
        try:
            return load()
        except (OSError, ValueError) as error:
            raise ModelError(
                f"Cannot load the model {name!r}. It must be a folder, or a name on huggingface.co, "
                f"which is downloaded once. {str(error).splitlines()[0]}"
            ) from error


@contextmanager
def needing_torch(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"The model {name!r} needs PyTorch and sentence-transformers, and {error.name} is missing. "
            "In the clone, run: pip install -c constraints.txt ."
        ) from error


def load_pretrained(kind: Callable[..., _Model], name: str) -> _Model:
    """A model of sentence-transformers, by name or folder."""
    with no_progress_bars():
        return _loaded(partial(kind, name, device="cpu"), name)


class _Embedder(Protocol):
    vocabulary_size: int

    def encode(self, texts: Sequence[str]) -> Vectors: ...

    def pieces(self, words: Sequence[str]) -> list[list[int]]: ...


class _AnyModel:
    def __init__(self, name: str) -> None:
        with needing_torch(name):
            from sentence_transformers import SentenceTransformer

        self._model = load_pretrained(SentenceTransformer, name)
        self.vocabulary_size: int = self._model.tokenizer.vocab_size
        # Its tokenizer's settings are changed by each use.
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, self._model.get_embedding_dimension() or 0), dtype=np.float32)
        with self._lock:
            vectors = self._model.encode(
                list(texts), batch_size=32, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        with self._lock:
            return list(self._model.tokenizer(list(words), add_special_tokens=False)["input_ids"])


def _default_model(local_files_only: bool = False) -> _Embedder:
    from huggingface_hub import hf_hub_download

    from expert_router.text.minilm import FILES, MiniLM

    return MiniLM(
        *(hf_hub_download(DEFAULT_ENCODER, file, local_files_only=local_files_only) for file in FILES)
    )


class Encoder:
    """A sentence-transformers model, loaded when it is first needed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.assistant: Job | None = None
        self._embedder: _Embedder | None = None
        self._lock = threading.Lock()

    @property
    def _model(self) -> _Embedder:
        with self._lock:
            if self._embedder is None:
                # As for sentence-transformers, a folder of that name comes before the hub.
                is_default = self.name == DEFAULT_ENCODER and not Path(self.name).is_dir()
                self._embedder = _loaded(_default_model, self.name) if is_default else _AnyModel(self.name)
            return self._embedder

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        vectors = self.assistant(tuple(texts)) if self.assistant else None
        return self._model.encode(texts) if vectors is None else vectors

    def job_elsewhere(self) -> Callable[[], Job]:
        return partial(_encoding_job, self.name)

    def rarities(self, words: Sequence[str]) -> list[float]:
        """From near 0 for everyday words to 1 for rare ones. A tokenizer numbers its pieces by frequency."""
        pieces, everyday = self._model.pieces(words), self._model.vocabulary_size / _EVERYDAY_SHARE
        return [
            math.log1p(ids[0] / everyday) / math.log1p(_EVERYDAY_SHARE) if len(ids) == 1 else 1.0
            for ids in pieces
        ]


@cache
def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    return Encoder(name)


def _encoding_job(name: str) -> Job:
    return load_encoder(name).encode
