import json
import subprocess
import sys

import pytest

from ogi.common.words import as_flag, quoted

TEXTS = ["OGI(1), offset 50", "it's", 'a "b" & c', "a|b<c>^d", "C:\\my files\\", "plain", ""]


def test_a_suggested_argument_survives_this_systems_shell(tmp_path):
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    command = " ".join(map(quoted, [sys.executable, "echo.py", *TEXTS]))
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout) == TEXTS


@pytest.mark.parametrize(
    ("platform", "words"),
    [("linux", "--redo 'OGI(1)' --redo ids"), ("win32", '--redo "OGI(1)" --redo ids')],
)
def test_each_system_gets_its_own_quotes(monkeypatch, platform, words):
    monkeypatch.setattr(sys, "platform", platform)
    assert as_flag("redo", ["OGI(1)", "ids"]) == words


def test_a_dollar_is_also_quoted_for_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert as_flag("skip", "Al's $5") == """--skip "Al's $5" (in PowerShell, --skip 'Al''s $5')"""
