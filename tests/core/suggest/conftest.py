import pytest

from tests.core.suggest.sites import SMALL_CATALOGUE, Site, generate_datasets


@pytest.fixture(scope="session")
def small_site():
    """A site with too few datasets to train the reranker on."""
    return Site(SMALL_CATALOGUE)


@pytest.fixture(scope="session")
def trained_site():
    return Site(generate_datasets(300))
