"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The dashboard's port.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
DEFAULT_PORT = 8501
