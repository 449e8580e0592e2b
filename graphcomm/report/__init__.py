"""A result as something to look at: one HTML page, single plots, and a notebook display.

`survey` reduces a result of any size to a bounded number of facts, which `figures` draws and `tables` lists.
`contents` gathers what the page's scripts explore, and `page` fills the templates.
"""
