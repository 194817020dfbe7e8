"""The MiniLM example gives the embeddings of PyTorch's own model. It downloads that model."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

if os.environ.get("REDJIT_FULL") != "1":
    pytest.skip("needs PyTorch and transformers: tools/dev test --full", allow_module_level=True)


def test_the_embeddings_match():
    command = [sys.executable, Path(__file__).with_name("minilm.py"), "--requests", "21"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800, check=False)
    assert done.returncode == 0, done.stderr
    assert "The embeddings of 21 requests match" in done.stdout
    timed = re.findall(r"^(\w+)(?: +[\d.]+){3}$", done.stdout, re.MULTILINE)
    assert timed == ["set_mask", "layer_norm", "softmax", "pool", "normalize", "all"]
    itself, alike, unlike = map(float, re.findall(r"^ +(-?\d\.\d\d)  ", done.stdout, re.MULTILINE))
    assert itself == 1 > alike > unlike + 0.3
