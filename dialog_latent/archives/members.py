"""Unpacks plain files and folders, and nothing else.

tarfile's `data` filter allows links and any size, and Debian 12's Python 3.11 lacks it.
"""

import gzip
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from dialog_latent.errors import UserError

MAX_BYTES = 8_000_000_000
MAX_MEMBERS = 1000
_CHUNK = 1 << 20


class _Stream(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        # tarfile reads an extended header in one piece, however long it claims to be.
        if size is None or not 0 <= size <= _CHUNK:
            raise tarfile.ReadError("a header is too long")
        _check_size(self.tell())
        return super().read(size)


def extract(path: Path, folder: Path) -> None:
    try:
        with _Stream(path) as stream, tarfile.TarFile(fileobj=stream) as archive:
            total = 0
            for count, member in enumerate(archive, 1):
                if count > MAX_MEMBERS:
                    raise UserError(f"it has more than {MAX_MEMBERS:,} members")
                _check_size(total + member.size)
                total += _write(archive, member, folder)
                _check_size(total)
            _check_end(stream)
    except EOFError as error:
        raise UserError("it is truncated; copy or download it again") from error
    except (tarfile.TarError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"it is truncated, damaged or not a .tar.gz file ({error})") from error


def _write(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> int:
    """Returns the member's size once it is loaded: weights and arrays are zip files."""
    name = PureWindowsPath(member.name)  # It knows both separators, and drives.
    if name.anchor or ".." in name.parts or ":" in member.name:
        raise UserError(f"its member {member.name!r} points outside the archive")
    if member.isdir():
        return 0
    if not member.isfile() or member.size < 0:
        raise UserError(f"its member {member.name!r} is a link or a special file")
    target = folder.joinpath(*name.parts)
    source = archive.extractfile(member)
    assert source is not None
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            shutil.copyfileobj(source, file, _CHUNK // 2)
    except (FileExistsError, NotADirectoryError) as error:
        raise UserError(f"its member {member.name!r} clashes with an earlier one") from error
    if not zipfile.is_zipfile(target):
        return member.size
    with zipfile.ZipFile(target) as inner:
        return max(member.size, sum(each.file_size for each in inner.infolist()))


def _check_end(stream: _Stream) -> None:
    """tarfile takes a bad header for the end, and stops before gzip's closing checksum."""
    rest = stream.read(_CHUNK)
    if not rest or rest.strip(b"\0") or stream.read(1):
        raise tarfile.ReadError("it does not end as a tar file does")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"it unpacks to more than {MAX_BYTES:,} bytes")
