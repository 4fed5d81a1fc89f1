"""The records of a Parquet file, as Hugging Face holds its data sets."""

from collections.abc import Iterator

from dialog_latent.corpora import limits
from dialog_latent.corpora.files import File
from dialog_latent.corpora.layouts.cells import Record, to_record
from dialog_latent.errors import UserError


def parquet_records(file: File) -> Iterator[tuple[str, Record]]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UserError(f"{file.name}: Parquet needs pyarrow: pip install pyarrow") from None

    size = number = 0
    try:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(file.data))
        for batch in table.iter_batches(batch_size=1024):
            size += batch.nbytes
            limits.check(file.name, size, limits.MAX_BYTES, "bytes in a corpus, once unpacked")
            for row in batch.to_pylist():
                number += 1
                yield f"row {number}", to_record(row)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{file.name}: not readable as Parquet: {error}") from None
