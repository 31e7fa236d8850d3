"""Workbooks and Parquet files."""

import subprocess
import sys
from collections.abc import Iterator

import fastexcel
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.files import File

_PARQUET_TO_ARROW = """
import sys, polars
try:
    polars.read_parquet(sys.stdin.buffer.read()).write_ipc_stream(sys.stdout.buffer)
except Exception as error:
    sys.exit(str(error))
"""


def sheets(workbook: File) -> Iterator[File]:
    """Each sheet that is not empty, as CSV. A lone one keeps the workbook's name."""
    try:
        frames = pl.read_excel(
            workbook.data,
            sheet_id=0,
            has_header=False,
            infer_schema_length=0,
            drop_empty_rows=False,
            raise_if_empty=False,
        )
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise BridgeError(f"cannot read {workbook.name}: {str(error).splitlines()[0]}") from error
    filled = {title: frame for title, frame in frames.items() if len(frame)}
    for title, frame in filled.items():
        name = workbook.name / title if len(filled) > 1 else workbook.name
        yield File(name, frame.write_csv(include_header=False, separator=";").encode())


def parquet(file: File) -> pl.DataFrame:
    """Read in a process of its own, since a damaged file can make Polars abort."""
    command = [sys.executable, "-P", "-c", _PARQUET_TO_ARROW]
    done = subprocess.run(command, input=file.data, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise BridgeError(f"cannot read {file.name}, a damaged Parquet file: {said}")
    return pl.read_ipc_stream(done.stdout)
