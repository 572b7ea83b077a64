"""Time pathsieve beside its peers: `python -m benchmarks.speed`."""

import os

# Set before NumPy loads its BLAS. The peers inherit them.
os.environ.update(
    dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")
)
