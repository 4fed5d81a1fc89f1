"""An Excel workbook's sheets, as CSV."""

import csv
import io
import warnings
from collections.abc import Iterator

from dialog_latent.corpora import limits
from dialog_latent.errors import UserError


def sheets(data: bytes, name: str) -> Iterator[tuple[str, str]]:
    """The title and text of each visible sheet."""
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and other parts that are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # A sheet may claim a million empty rows.
                text = io.StringIO()
                writer = csv.writer(text)
                for row in sheet.values:  # Cells may share one long string, at no cost to the file.
                    writer.writerow(row)
                    limits.check(name, text.tell(), limits.MAX_BYTES, "bytes in a corpus")
                yield sheet.title, text.getvalue()
    except UserError:
        raise
    except (KeyError, IndexError, ValueError, TypeError, SyntaxError) as error:
        raise UserError(f"{name}: not readable as an Excel workbook: {error}") from None
