"""Public files, pinned by version and checksum, that are not ours to ship."""

import gzip
import hashlib
import os
import tarfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from expert_router.core.errors import InputError
from expert_router.files.storage import cache_folder

GITHUB = "https://raw.githubusercontent.com"
GITHUB_ARCHIVES = "https://codeload.github.com"
PHYSIONET = "https://physionet.org/files"
TIMEOUT_SECONDS = 30.0
_DAMAGED = "that of a damaged archive"


@dataclass(frozen=True, kw_only=True)
class PinnedFile(ABC):
    folder: str
    """Its folder under `EXPERT_ROUTER_DATA`, and in the cache."""
    name: str
    """Its name in that folder."""
    sha256: str

    @property
    @abstractmethod
    def url(self) -> str: ...

    def checksum(self, file: BufferedReader) -> str:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _mirror_or(site: str) -> str:
    return (os.environ.get("EXPERT_ROUTER_MIRROR") or site).rstrip("/")


@dataclass(frozen=True, kw_only=True)
class PublicFile(PinnedFile):
    repository: str
    commit: str
    path: str
    """Its path in the repository."""

    @property
    def url(self) -> str:
        return f"{_mirror_or(GITHUB)}/{self.repository}/{self.commit}/{quote(self.path)}"


class PublicArchive(PublicFile):
    """A commit as a zip file. Its bytes may change, so the files that match the pattern `path` are pinned."""

    @property
    def url(self) -> str:
        return f"{_mirror_or(GITHUB_ARCHIVES)}/{self.repository}/zip/{self.commit}"

    def members(self, archive: zipfile.ZipFile) -> dict[str, str]:
        """Their names in the archive, by their paths in the repository and in that order."""
        names = {name.partition("/")[2]: name for name in archive.namelist()}
        return {path: names[path] for path in sorted(names) if fnmatchcase(path, self.path)}

    def checksum(self, file: BufferedReader) -> str:
        digest = hashlib.sha256()
        try:
            with zipfile.ZipFile(file) as archive:
                for path, name in self.members(archive).items():
                    digest.update(path.encode() + hashlib.sha256(archive.read(name)).digest())
        except (zipfile.BadZipFile, zlib.error):
            return _DAMAGED
        return digest.hexdigest()


@dataclass(frozen=True, kw_only=True)
class PhysioNetFile(PinnedFile):
    project: str
    """With its version."""

    @property
    def url(self) -> str:
        return f"{_mirror_or(PHYSIONET)}/{self.project}/{self.name}"


@dataclass(frozen=True, kw_only=True)
class PhysioNetArchive(PhysioNetFile):
    """A tar file, of which the files whose names match `pattern` are pinned, in any order and folder."""

    pattern: str

    def members(self, file: BufferedReader) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(fileobj=file) as archive:
            for member in archive:
                name = member.name.rpartition("/")[2]
                if (
                    member.isfile()
                    and fnmatchcase(name, self.pattern)
                    and (held := archive.extractfile(member))
                ):
                    yield name, held.read()

    def checksum(self, file: BufferedReader) -> str:
        try:
            digests = [name.encode() + hashlib.sha256(held).digest() for name, held in self.members(file)]
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError):
            return _DAMAGED
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def fetch(file: PinnedFile) -> Path:
    """A verified copy of the file: from `EXPERT_ROUTER_DATA`, from the cache, or newly downloaded."""
    data_folder = os.environ.get("EXPERT_ROUTER_DATA")
    supplied = Path(data_folder).expanduser() / file.folder / file.name if data_folder else None
    if supplied and (found := _checksum(supplied, file)):
        if found != file.sha256:
            raise InputError(
                f"{supplied} is not the pinned file: its SHA-256 is {found}, not {file.sha256}. "
                f"Replace it with {file.url}, saved unchanged."
            )
        return supplied

    cached = cache_folder() / "data" / file.folder / file.name
    if _checksum(cached, file) != file.sha256:
        import pooch

        try:
            cached.parent.mkdir(parents=True, exist_ok=True)
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            with TemporaryDirectory(dir=cached.parent) as scratch:
                new = Path(scratch, file.name)
                downloader(file.url, new, None)
                if (found := _checksum(new, file)) != file.sha256:
                    raise ValueError(f"its SHA256 is {found}, not {file.sha256}.")
                new.replace(cached)
        except (OSError, ValueError) as error:
            place = supplied or f"{cached}, or as {file.folder}/{file.name} under EXPERT_ROUTER_DATA"
            raise InputError(
                f"Could not download {file.name}. Get it from {file.url} and save it as {place}. "
                f"The cause: {error}"
            ) from error
    return cached


def _checksum(path: Path, pinned: PinnedFile) -> str | None:
    try:
        with path.open("rb") as file:
            return pinned.checksum(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
