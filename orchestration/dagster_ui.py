"""Dagster's UI, answering only pages that this computer's own browser loaded from it.

It has no login and can start runs, so any other web page must be kept out.
Run as `python -m orchestration.dagster_ui WORKSPACE PORT`.
"""

import sys

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver.app import create_app_from_workspace_process_context
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from orchestration.services import LOOPBACK_NAMES


def own_pages_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        host = headers.get("host", "")
        ours = host.rpartition(":")[0] in LOOPBACK_NAMES
        same_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
        foreign_fetch = (
            headers.get("sec-fetch-site") == "cross-site" and scope["path"] == "/graphql"
        )
        if scope["type"] == "lifespan" or (ours and same_origin and not foreign_fetch):
            await app(scope, receive, send)
        else:
            await PlainTextResponse("Open Dagster at 127.0.0.1", 403)(scope, receive, send)

    return guarded


if __name__ == "__main__":
    workspace = WorkspaceFileTarget(paths=[sys.argv[1]])
    with (
        dg.DagsterInstance.get() as instance,
        WorkspaceProcessContext(instance, workspace, code_server_log_level="WARNING") as context,
    ):
        ui = own_pages_only(create_app_from_workspace_process_context(context))
        uvicorn.run(ui, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning")
