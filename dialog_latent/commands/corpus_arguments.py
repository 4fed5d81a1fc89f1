"""The options of every command that reads a corpus."""

import argparse

from dialog_latent.corpora.options import ReadOptions


def add_arguments(parser: argparse.ArgumentParser, columns_flag: str = "--columns") -> None:
    """A command that has a `--columns` of its own gives this one another flag."""
    group = parser.add_argument_group("reading the corpus")
    group.add_argument(
        columns_flag,
        dest="corpus_columns",
        default="",
        metavar="FIELD=COLUMN,...",
        help="which column holds what, such as conversation=ticket_id,speaker=author,text=body,"
        "time=created_at; join several columns with +",
    )
    group.add_argument(
        "--reply-as", default="", metavar="SPEAKER", help="use only this speaker's replies"
    )
    group.add_argument(
        "--encoding", default="", help="of text files, such as cp1252 (default: UTF-8)"
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(args.corpus_columns, args.encoding, args.reply_as)
