"""A path to the files under it: folders are walked, zip and gzip archives opened in memory."""

import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dialog_latent.corpora import limits, spreadsheets
from dialog_latent.errors import UserError

_DATA_SUFFIXES = (
    ".txt",
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".xlsx",
    ".zip",
    ".gz",
)
_COMPANIONS = ("readme", "license", "licence", "dataset_info", "swda-metadata", "~$")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_CONVERT = "a kind of spreadsheet or document that cannot be read; save it as CSV or .xlsx"
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


class File(NamedTuple):
    name: str
    """For messages: the path, continued through any archives."""
    relative: PurePosixPath
    """The same, from the folder that the user named."""
    data: bytes
    encoding: str = ""
    is_sheet: bool = False

    def text(self) -> str:
        if self.data.startswith(_OLD_OFFICE):
            raise UserError(f"{self.name}: {_CONVERT}")
        cure = "name its encoding, as in --encoding cp1252, or save it as UTF-8"
        return decode(self.data, self.name, self.encoding, cure)


def decode(data: bytes, name: str, encoding: str = "", cure: str = "save it as UTF-8") -> str:
    """Text without a byte-order mark, and with "\\n" ending its lines. By default it is Unicode."""
    try:
        text = data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{name}, line {line}: not {encoding or 'UTF-8'} text; {cure}") from None
    except (LookupError, UnicodeError):
        raise UserError(f"--encoding {encoding}: no such encoding; try cp1252 or utf-16") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}: holds a NUL byte; {cure}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Loader:
    """Loads the files of one corpus, within the limits."""

    def __init__(self, encoding: str = "") -> None:
        self._encoding = encoding
        self.skipped: list[str] = []
        self._bytes = 0
        self._files = 0

    def load(self, path: Path) -> list[File]:
        """The file at `path` or the data files under it, as they are on disk."""
        if not path.exists():
            raise UserError(f"{path}: no such file or folder")
        if not path.is_dir():
            return [self._load(path, PurePosixPath(path.name))]
        found = (
            (file, PurePosixPath(file.relative_to(path).as_posix()))
            for file in sorted(path.rglob("*"))
            if file.is_file()
        )
        return [self._load(file, relative) for file, relative in found if self._wanted(relative)]

    def unpack(self, files: Iterable[File], depth: int = 0) -> Iterator[File]:
        """The same files, with each archive replaced by its contents."""
        for file in files:
            if file.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                members = self._unzip
            elif file.data.startswith(b"\x1f\x8b"):
                members = self._gunzip
            else:
                yield file
                continue
            limits.check(file.name, depth + 1, limits.MAX_ARCHIVE_DEPTH, "nested archives")
            try:
                contents = members(file)
            except _ARCHIVE_ERRORS as error:
                raise UserError(f"{file.name}: cannot be unpacked: {error}") from None
            yield from self.unpack(contents, depth + 1)

    def _load(self, path: Path, relative: PurePosixPath) -> File:
        self._spend(str(path), path.stat().st_size)
        return File(str(path), relative, path.read_bytes(), self._encoding)

    def _unzip(self, file: File) -> list[File]:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if "xl/workbook.xml" in archive.namelist():
                self._spend(file.name, sum(member.file_size for member in archive.infolist()))
                return self._sheets(file)
            if {"META-INF/manifest.xml", "[Content_Types].xml"} & set(archive.namelist()):
                raise UserError(f"{file.name}: {_CONVERT}")
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            members = [
                member
                for member in members
                if not member.is_dir() and self._wanted(PurePosixPath(member.filename))
            ]
            for member in members:
                self._spend(file.name, member.file_size)
            return [
                File(
                    f"{file.name}/{member.filename}",
                    file.relative / member.filename,
                    archive.open(member).read(member.file_size),
                    self._encoding,
                )
                for member in members
            ]

    def _sheets(self, file: File) -> list[File]:
        sheets = []
        for title, rows in spreadsheets.sheets(file.data, file.name):
            name, relative = f"{file.name}/{title}", file.relative / f"{title}.csv"
            sheets.append(File(name, relative, rows.encode(), "utf-8", is_sheet=True))
        return sheets

    def _gunzip(self, file: File) -> list[File]:
        # A gzip file does not state its size reliably, so it is measured before it is kept.
        with gzip.open(io.BytesIO(file.data)) as stream:
            while chunk := stream.read(1 << 24):
                self._spend(file.name, len(chunk), files=0)
        return [
            file._replace(relative=file.relative.with_suffix(""), data=gzip.decompress(file.data))
        ]

    def _wanted(self, relative: PurePosixPath) -> bool:
        name = relative.name.lower()
        hidden = any(part.startswith((".", "__")) for part in relative.parts)
        if hidden or name.startswith(_COMPANIONS):
            return False
        if not name.endswith(_DATA_SUFFIXES):
            self.skipped.append(str(relative))
            return False
        return True

    def _spend(self, name: str, size: int, files: int = 1) -> None:
        self._bytes += size
        self._files += files
        limits.check(name, self._bytes, limits.MAX_BYTES, "bytes in a corpus, once unpacked")
        limits.check(name, self._files, limits.MAX_FILES, "files in a corpus")
