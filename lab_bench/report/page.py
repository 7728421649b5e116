"""Render a template as a page. Every value is escaped, and a page may load nothing from the network."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lab_bench.grading.model import OFFLINE_NOTICE
from lab_bench.report import wording

ASSETS = Path(__file__).parent / "assets"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lab_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= wording.FILTERS
    environment.globals |= {
        "OFFLINE_NOTICE": OFFLINE_NOTICE,
        "OUTCOMES": wording.OUTCOMES,
        "short_names": wording.short_names,
    }
    return environment


def site_page(template: str, *, root: str = "", private: bool = True, **context: object) -> str:
    """A page of the report. `root` leads from its folder to the top of the site."""
    return _environment().get_template(template).render(root=root, private=private, inline=None, **context)


def self_contained_page(template: str, *, private: bool = True, **context: object) -> str:
    """A page that carries its own styles and script, to be sent as one file.

    The template is in `templates/` and extends `base.html`, filling its blocks `title` and `main`.
    """
    style, script = ((ASSETS / name).read_text(encoding="utf-8") for name in ("site.css", "site.js"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    inline = {"style": Markup(style), "script": Markup(script), "script_hash": script_hash}
    return _environment().get_template(template).render(root="", private=private, inline=inline, **context)
