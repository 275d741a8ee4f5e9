import pytest

from bouton.analytics.polarity.known import KnownSigns
from tests.analytics.polarity.support import worm_evidence


@pytest.fixture(scope="session")
def evidence():
    return worm_evidence()


@pytest.fixture(scope="session")
def known(evidence):
    return KnownSigns.of(evidence)
