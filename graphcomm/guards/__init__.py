"""Checks that stop a job before it does harm: on options, on memory, and on the files that it writes."""
