import pytest

from tests.live.postgres_server import Postgres


@pytest.fixture(scope="module")
def postgres():
    with Postgres(fsync="off", deadlock_timeout="100ms") as server:
        yield server


@pytest.fixture
def url(postgres):
    """Of an empty database."""
    return postgres.new_database()
