import subprocess
import sys

import numpy as np
import soundfile

from tests.studies import khayal, query


def test_init_check_run_sql_from_a_folder_that_shadows_our_packages(tmp_path):
    for name in ("assets", "warehouse", "orchestration", "signal"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the study')")
    for name in ("=one", "two"):
        soundfile.write(tmp_path / f"{name}.wav", 0.3 * np.sin(np.arange(32_000) / 10), 16_000)
    assert "Listed 2 recordings" in khayal("init", ".", cwd=tmp_path).stdout
    assert "already exists" in khayal("init", ".", cwd=tmp_path).stderr
    assert "line 1, from matra 1: sa re ga pa" in khayal("check", ".", cwd=tmp_path).stdout
    assert "2 ok" in khayal("run", ".", cwd=tmp_path).stdout
    assert query(tmp_path, "FROM recordings")["recording"].to_list() == ["=one", "two"]
    done = khayal("sql", tmp_path, "SELECT recording, duration_s FROM recordings", "--csv")
    assert done.stdout == "recording,duration_s\n'=one,2.0\ntwo,2.0\n"


def test_check_reports_every_problem_and_writes_nothing(study):
    (study.root / "a.TextGrid").write_text("nonsense")
    (study.root / "b.csv").write_text("0,100\n0.01,high\n")
    before = sorted(study.root.rglob("*"))
    done = khayal("check", study.root)
    assert done.returncode == 1
    assert "a: a.TextGrid: Praat cannot read" in done.stdout and "b: b.csv: row 2" in done.stdout
    assert sorted(study.root.rglob("*")) == before


def test_errors_need_no_traceback(study, tmp_path):
    for arguments, message in (
        (["run", tmp_path], "khayal init"),
        (["sql", study.root, "FROM nowhere"], "nowhere"),
        (["demo", study.root], "not empty"),
        (["dashboard", study.root, "--host", "0.0.0.0"], "KHAYAL_PASSWORD"),
    ):
        done = khayal(*arguments)
        assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_heavy_libraries_load_only_when_needed(study):
    def loaded(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "orchestration.cli.main", *arguments]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        names = {line.rpartition("|")[2].strip() for line in lines.splitlines()}
        return names & {"polars", "dagster", "torch", "librosa", "numba"}

    assert loaded("--help") == loaded("sql", study.root, "SELECT 1") == set()
    assert loaded("run", study.root) == {"polars"}
