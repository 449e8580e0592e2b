"""One module per command, holding a function of the module's name.

All of them are imported for ``--help``, so each imports what is heavy inside its function.
"""
