"""Cores, a cluster and interruptions all give the tables of one plain run."""

import subprocess
import sys
import threading
import time

import pytest
from cohorts import genes, write_study

from pathsieve.cli.app import main

TABLES = ("metrics.tsv", "differences.tsv", "predictions.tsv", "stability.tsv")
N_FITS = 3 * 12


def tables(folder):
    return [(folder / name).read_text() for name in TABLES]


def finished_fits(folder):
    return len(list(folder.glob("folds/*.msgpack")))


def wait_for_some_fits(folder):
    for _ in range(30_000):
        if finished_fits(folder) >= 4:
            return
        time.sleep(0.01)
    pytest.fail("no fit finished")


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    study = write_study(tmp_path_factory.mktemp("study"), genes())
    options = ["--outcome", "status", "--methods", "lasso", "--folds", "4", "--repeats", "3", "--no-report"]
    return ["compare", *map(str, study), *options]


@pytest.fixture(scope="module")
def plain(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    assert main([*command, "--jobs", "1", "--out", str(folder)]) == 0
    assert finished_fits(folder) == N_FITS
    return folder


def test_two_jobs_and_a_replay(plain, run, tmp_path):
    assert run("compare", "--config", plain / "run.toml", "--jobs", 2, "--out", tmp_path)[0] == 0
    assert tables(tmp_path) == tables(plain)


def test_a_killed_run_resumes(command, plain, run, tmp_path):
    with subprocess.Popen([sys.executable, "-m", "pathsieve", *command, "--jobs", "1", "--out", tmp_path]) as process:
        wait_for_some_fits(tmp_path)
        process.kill()
    assert not (tmp_path / "metrics.tsv").exists()
    assert "Resuming" in run(*command, "--jobs", 1, "--out", tmp_path)[2]
    assert tables(tmp_path) == tables(plain)


def test_a_cluster_even_when_a_worker_is_killed(command, plain, run, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster:
        on_cluster = (*command, "--scheduler", cluster.scheduler_address, "--out")
        assert run(*on_cluster, tmp_path / "whole")[0] == 0
        done_when_killed = []

        def kill_a_worker():
            wait_for_some_fits(tmp_path / "killed")
            cluster.workers[0].process.process._process.kill()
            done_when_killed.append(finished_fits(tmp_path / "killed"))

        (killer := threading.Thread(target=kill_a_worker)).start()
        assert run(*on_cluster, tmp_path / "killed")[0] == 0
        killer.join()
    assert done_when_killed[0] < N_FITS
    assert tables(tmp_path / "whole") == tables(tmp_path / "killed") == tables(plain)
