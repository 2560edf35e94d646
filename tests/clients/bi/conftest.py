import pytest
from sample import make_markup, make_shop


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return make_shop(tmp_path_factory.mktemp("bi") / "shop.db")


@pytest.fixture(scope="session")
def markup(tmp_path_factory):
    return make_markup(tmp_path_factory.mktemp("bi") / "markup.db")
