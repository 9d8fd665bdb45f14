"""Code from the docs, so that tests run what readers are shown."""

import re

from tests.support.needs import ROOT


def snippet(page, language, containing=""):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return next(block for block in blocks if containing in block)
