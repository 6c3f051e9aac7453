"""Commands that keep running."""

from typing import Annotated

import typer

from orchestration.cli.arguments import DEFAULT_PORT, Port, StudyFolder

Host = Annotated[
    str,
    typer.Option(help="Listen beyond this computer. Needs a password in KHAYAL_PASSWORD."),
]


def dashboard(folder: StudyFolder, port: Port = DEFAULT_PORT, host: Host = "127.0.0.1") -> None:
    """Serve the dashboard alone."""
    from orchestration.services import dashboard_service, supervise
    from warehouse.study import open_study

    supervise([dashboard_service(open_study(folder), host, port)], typer.echo)
