import pytest

from bouton.analytics.polarity.evidence import Ground
from tests.analytics.polarity.support import worm_evidence


@pytest.fixture(scope="session")
def evidence(data):
    return worm_evidence(data)


@pytest.fixture(scope="session")
def ground(evidence):
    return Ground(evidence)
