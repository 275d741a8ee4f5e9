"""Sphinx's settings for the manual's site, which `make docs` builds."""

from pygments.lexers.special import TextLexer
from sphinx.highlighting import lexers

import bouton

project = "bouton"
release = bouton.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4  # so that links to headings work, and are checked
default_role = "literal"  # docstrings write `code` as Markdown does
lexers["csv"] = TextLexer()

autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
napoleon_google_docstring = False
napoleon_use_ivar = True

html_theme = "furo"
html_title = "bouton"
html_show_copyright = False
