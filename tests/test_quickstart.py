import re
import subprocess
import sys
from pathlib import Path


def test_quickstart_grades_three_models(tmp_path):
    script = Path(__file__).parents[1] / "examples" / "quickstart.py"
    printed = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    areas = [float(area) for area in re.findall(r"^AUC (\S+)", printed, re.MULTILINE)]
    assert len(areas) == printed.count("sensitivity") == 3
    assert min(areas) > 0.97
