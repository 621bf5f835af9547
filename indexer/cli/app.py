"""Gathers the commands, and turns the library's errors into messages and exit statuses."""

import gc
import io
import sys
from typing import Annotated

import typer

from indexer.cli import (
    evaluate,
    export,
    inspect,
    problems,
    prune,
    query,
    sample,
    scan,
    serve,
    stats,
)
from indexer.cli.terminal import say
from indexer.errors import IndexerError, UsageError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(scan.scan, query.query, sample.sample, stats.stats, export.export, serve.serve),
    *(problems.problems, prune.prune, inspect.inspect, evaluate.evaluate),
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"indexer {version('indexer')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the faces in a photo library, and search them by the way that they point."""


def run(program: typer.Typer) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # File names go out as the bytes that they are. UTF-8 is ASCII with a degree sign.
        encoding = sys.getfilesystemencoding().replace("ascii", "utf-8")
        sys.stdout.reconfigure(encoding=encoding, errors="surrogateescape")
    try:
        program()
    except (IndexerError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except ImportError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # Ctrl-C, as ONNX Runtime was loading
            sys.exit(130)
        raise


def main() -> None:
    # Collecting garbage among the imports, and again at the exit, is a fifth of a short command.
    gc.set_threshold(50_000)
    try:
        run(app)
    finally:
        gc.freeze()
