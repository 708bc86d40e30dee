"""One module for each benchmark, found by its file name.

Its docstring's first line describes it. `prepare()` fetches what it needs and has the network. `run(bench)` measures,
and has only loopback.
"""
