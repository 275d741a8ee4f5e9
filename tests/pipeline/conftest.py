import pytest

from tests.pipeline.releases import Releases


@pytest.fixture
def releases(connectome):
    return Releases(connectome)
