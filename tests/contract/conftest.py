import pytest

from tests.contract.cases import METHODS, SENSITIVE, TRANSFORMERS, TWINS, method_id, real_case, real_subject

ALL_TABLES = [*SENSITIVE, *(f"aif360 {name}" for name in SENSITIVE)]
DATASET_CASES = [(method, table) for method in TRANSFORMERS.values() for table in ALL_TABLES]
FRAME_CASES = [(method, table) for method in TWINS.values() for table in SENSITIVE]


def case_id(pair):
    return f"{method_id(pair[0])}-{pair[1]}"


@pytest.fixture(params=METHODS, ids=method_id)
def method(request):
    return request.param


@pytest.fixture(params=TRANSFORMERS.values(), ids=method_id)
def transformer(request):
    return request.param


@pytest.fixture(params=TWINS.values(), ids=method_id)
def twin(request):
    return request.param


@pytest.fixture(params=DATASET_CASES + FRAME_CASES, ids=case_id)
def case(request):
    return real_case(*request.param)


@pytest.fixture(params=DATASET_CASES, ids=case_id)
def dataset_case(request):
    return real_case(*request.param)


@pytest.fixture(params=DATASET_CASES + FRAME_CASES, ids=case_id)
def subject(request):
    return real_subject(*request.param)
