import os

# Before NumPy is imported. On busy cores, its threads make small products ten times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
