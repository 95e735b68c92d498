"""One module per area of the library.

Each has ``cases(settings)``, which yields a name and a function that builds that name's ``Row``. Rows are
built only when they are run. The words before a name's first comma are its family, which gets a mean ratio.
"""
