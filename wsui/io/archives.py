"""Unpacks zip, tar and gzip archives: regular files only, within limits, and never outside the target folder."""

import gzip
import hashlib
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from wsui.data.cache import cache_folder
from wsui.data.images import IMAGE_SUFFIXES
from wsui.data.limits import check_limit
from wsui.errors import InputError, listed
from wsui.io.access import parsing
from wsui.progress import Progress

_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", ".gz", *_TARS)) and not path.is_dir()


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """Refuse a zip file, as workbooks and .npz files are too, by the sizes it states. No member can exceed its own."""
    check_limit("files in a folder", len(archive.infolist()))
    check_limit("unpacked bytes in an archive", sum(member.file_size for member in archive.infolist()))


def unpacked(path: Path, scratch: Path | None, cleanup: ExitStack, progress: Progress) -> Path:
    """The folder with an archive's files.

    It lies in ``scratch`` where one is given. Otherwise it lasts until ``cleanup`` closes, unless it holds images: a
    dataset refers to those by path, so they go to the cache.
    """
    version = ascii((path.name, path.resolve(), path.stat().st_size, path.stat().st_mtime_ns))
    with parsing(path.name, "an archive"), path.open("rb") as file:
        kept = (scratch or cache_folder("unpacked")) / hashlib.sha256(version.encode()).hexdigest()[:20]
        if kept.is_dir():
            return kept / path.name
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir=kept.parent))) / kept.name / path.name
        folder.mkdir(parents=True)
        has_images, written = False, 0
        for count, (name, member) in enumerate(_members(path, file), start=1):
            check_limit("files in a folder", count)
            target = folder.joinpath(*safe_parts(name, repr(path.name)))
            target.parent.mkdir(parents=True, exist_ok=True)
            with member, target.open("wb") as copy:
                while block := member.read(2**20):
                    check_limit("unpacked bytes in an archive", written := written + len(block))
                    copy.write(block)
            has_images |= target.suffix.lower() in IMAGE_SUFFIXES
            if count % 500 == 0:
                progress(0.3 * file.tell() / path.stat().st_size, f"Unpacking {path.name}")
    if scratch is None and not has_images:
        return folder
    with suppress(OSError):  # Another process may have unpacked the same archive meanwhile.
        folder.parent.rename(kept)
    return kept / path.name


def _members(path: Path, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
    if path.suffix.lower() == ".zip":
        check_unpacked_size(archive := zipfile.ZipFile(file))
        for entry in archive.infolist():
            if not entry.filename.endswith(("/", "\\")) and entry.external_attr >> 28 != 0o12:  # 0o12: a link
                yield entry.filename, archive.open(entry)
    elif path.name.lower().endswith(_TARS):
        with tarfile.open(fileobj=file) as tar:
            for info in tar:
                check_limit("unpacked bytes in an archive", info.offset_data + info.size)
                if info.isreg() and (content := tar.extractfile(info)):
                    yield info.name, content
    else:
        yield path.stem, gzip.GzipFile(fileobj=file)


def safe_parts(name: str, origin: str) -> tuple[str, ...]:
    """The parts of a file name that came from elsewhere, and that must stay inside the folder it is written to."""
    parts = PureWindowsPath(name).parts  # It reads both kinds of slash, and drives.
    if not parts or "\0" in name or ".." in parts or any(PureWindowsPath(part).anchor for part in parts):
        raise InputError(f"{origin} holds {listed([name])}, which points outside its folder. Pack it again.")
    return parts
