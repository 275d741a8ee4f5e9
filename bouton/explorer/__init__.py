"""`bouton explore`: web pages on one workspace, which only read.

`pages/` says what each page asks and shows, `reading/` gets the answers from the Python interface,
and `showing/` turns them into HTML, CSV and SVG.
"""
