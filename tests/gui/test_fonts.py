"""The window and the PDF are the same whichever fonts are installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

WORDS = "The first figure is offline: 5 µg/m³ − 2 °C × σ²"
SHOW = f"""
import sys
from PySide6.QtGui import QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication, QLabel
from gui.theme import apply_theme, figure_font

application = QApplication([])
apply_theme("light")
writer = QPdfWriter(sys.argv[1])
with QPainter(writer) as painter:
    painter.setFont(figure_font(100))
    painter.drawText(100, 200, {WORDS!a})
label = QLabel({WORDS!a})
print(label.fontInfo().family(), label.sizeHint().width())
"""


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("pdftotext"), reason="Needs fontconfig, pdftotext."
)
def test_text_needs_no_installed_font_and_can_be_searched(tmp_path):
    (tmp_path / "none.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    pdf, shown = tmp_path / "page.pdf", []
    for fonts in ({}, {"FONTCONFIG_FILE": str(tmp_path / "none.conf")}):
        command, root = [sys.executable, "-c", SHOW, pdf], Path(__file__).parents[2]
        shown.append(subprocess.check_output(command, cwd=root, env=os.environ | fonts).split())
        text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"]).decode()
        assert text.split() == WORDS.split()
    assert shown[0][:2] == shown[1][:2] == [b"Liberation", b"Sans"]
    assert int(shown[0][2]) == pytest.approx(int(shown[1][2]), rel=0.03)  # hinting may differ
