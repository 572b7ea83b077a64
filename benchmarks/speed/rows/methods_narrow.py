"""Every method on the usual samples with a tenth of the genes."""

from benchmarks.speed.every_method import time_every_method
from benchmarks.speed.peers import Peers
from benchmarks.speed.report import Report


def run(peers: Peers) -> Report:
    return time_every_method("narrow")
