"""Reads the manual's pages: their commands with the output shown, and their links."""

import re
from dataclasses import dataclass

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Step:
    language: str
    code: str
    shown: list[str]


def steps_of(page):
    """Each `$ ` line of a console block, and each Python block with the text block that follows it."""
    steps = []
    for language, body in FENCED.findall(page.read_text()):
        if language == "console":
            for entry in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, *shown = entry.splitlines()
                steps.append(Step("console", command, shown))
        elif language == "python":
            steps.append(Step("python", body, []))
        elif language == "text":
            steps[-1].shown = body.splitlines()
    return steps


def code_of(page):
    """Every line of a fenced or indented block, and every span in backquotes."""
    text = page.read_text().replace("\\\n", "")
    prose = FENCED.sub("", text)
    lines = [line for _, body in FENCED.findall(text) for line in body.splitlines()]
    lines += re.findall(r"^    (\S.*)", prose, re.MULTILINE)
    return lines + [span.replace("\\|", "|") for span in re.findall(r"`([^`]+)`", prose)]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page, root):
    """Those that lead nowhere, or out of the root."""
    prose = re.sub(r"`[^`]+`", "", FENCED.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not (target.exists() and target.is_relative_to(root)) or (anchor and anchor not in anchors_of(target)):
            yield f"{page.relative_to(root)}: {link}"
