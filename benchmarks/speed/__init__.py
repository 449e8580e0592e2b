"""Time and peak memory of every method through every interface, beside the peers.

`cases` and `calls` say what can be measured, `worker` runs one case, `bench` starts a process for each, and
`sections` and `targets` lay the figures out. Run ``python -m benchmarks.speed --help``.
"""
