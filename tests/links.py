"""Checks a built site: `python tests/links.py DIR`. Links to other sites are not followed."""

import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup


def faults(site):
    """Each link that leads nowhere, anything loaded from elsewhere, and any formula left as LaTeX."""
    for file in [*site.rglob("*.html"), *site.rglob("*.css")]:
        text = file.read_text(encoding="utf-8")
        addresses = [
            (False, address) for address in re.findall(r"url\(([^)]*)\)", text) if file.suffix == ".css"
        ]
        if file.suffix == ".html":
            page = BeautifulSoup(text, "html.parser")
            addresses += [
                (tag.name == "a", tag.get("href") or tag["src"]) for tag in page.select("[href], [src]")
            ]
            for tag in page.select("pre, code, math"):
                tag.extract()
            yield from (
                f"{file}: {latex} is not typeset" for latex in re.findall(r"\\[a-z]{2,}", page.get_text())
            )
        for is_link, address in addresses:
            parts = urlsplit(address)
            if parts.scheme == "data" or (is_link and parts.scheme in ("http", "https", "mailto")):
                continue
            target = (file.parent / unquote(parts.path or file.name)).resolve()
            if (
                parts.scheme
                or parts.netloc
                or not target.is_file()
                or not target.is_relative_to(site.resolve())
            ):
                yield f"{file}: {address[:80]} is not in the site"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sys.exit(
        "\n".join(faults(folder)) or (None if (folder / "index.html").is_file() else "there is no index.html")
    )
