import pytest

from tests.operations.releases import Releases


@pytest.fixture
def releases(connectome):
    return Releases(connectome)
