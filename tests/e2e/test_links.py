"""Each link within the manual leads to a file, and to a heading of it."""

import re

from command import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), REPOSITORY / "models/README.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_broken():
    links = [
        (page, page.parent / name if name else page, anchor)
        for page in PAGES
        for name, anchor in re.findall(r"]\(([\w./-]*)#?([\w-]*)\)", page.read_text())
    ]
    assert len(links) > 50
    assert [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []
