"""One module for each row, with `run(peers: Peers) -> Report`. The command finds them by itself."""
