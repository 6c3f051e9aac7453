"""Analysis in the background, and noticing that it has published."""

import subprocess
import sys
from pathlib import Path

import streamlit as st

from dashboard import session
from dashboard.text import plain

_POLL_S = 2
_runs: list[subprocess.Popen[bytes]] = []


def start_run() -> None:
    """Its own process, so that hours of audio neither block nor bloat the dashboard."""
    _log().parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-P", "-m", "orchestration.cli.main", "run"]
    command.append(str(session.study().root))
    with _log().open("wb") as log:
        _runs.append(subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL))


def is_running() -> bool:
    return any(run.poll() is None for run in _runs)


def run_button() -> None:
    st.button(
        "Analyse now", icon=":material/play_arrow:", on_click=start_run, disabled=is_running()
    )


def show_status() -> None:
    # Always one element: if the rest of the page shifted, a microphone on it would stop.
    messages = st.container()
    if is_running():
        messages.info("Analysing. The page will update by itself.", icon=":material/hourglass_top:")
    elif _runs and _runs[-1].returncode and _log().exists():
        for line in _log().read_text("utf-8", errors="replace").splitlines():
            if line.startswith("Error: "):
                messages.error(plain(line))
    _watch(session.version(), is_running())


@st.fragment(run_every=_POLL_S)
def _watch(version: session.Version | None, running: bool) -> None:
    if (session.version(), is_running()) != (version, running):
        st.rerun()


def _log() -> Path:
    return session.study().state / "dashboard-run.log"
