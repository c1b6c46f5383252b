"""The inflect library's engine, for plurals, articles and number words."""

import typeguard

# inflect has typeguard rewrite each of its methods as it is imported, which takes ten times as long
# as the import itself: most of a second of every command's start.
_checking, typeguard.typechecked = typeguard.typechecked, lambda target: target  # type: ignore[assignment]
try:
    import inflect
finally:
    typeguard.typechecked = _checking

ENGLISH = inflect.engine()
