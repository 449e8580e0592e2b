"""A result as something to look at: one HTML page, single plots, and a notebook display.

`survey` reduces a result of any size to a bounded number of facts. `figures` draws them, `tables` lists
them, and `page` puts both into the templates.
"""
