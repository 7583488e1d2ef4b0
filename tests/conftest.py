import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("BEARING_JAX_DATA")
    if not folder:
        pytest.skip("set BEARING_JAX_DATA to the folder that holds cwru/manifest.csv")
    return Path(folder).resolve()
