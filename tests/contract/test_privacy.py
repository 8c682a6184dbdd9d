"""No output and no fitted model carries the original rows."""

import inspect
import io
import pickle
import re

import numpy as np
import pytest

from tests.contract.cases import N_TRAIN, applicants, features, fit, fitted_on_applicants, repair, take

pytestmark = pytest.mark.filterwarnings("ignore:.*unseen at fit")


class Inventory(pickle.Pickler):
    """The names of people, and the shapes of arrays, in an object's pickle."""

    def __init__(self, thing):
        super().__init__(buffer := io.BytesIO())
        self.shapes = set()
        self.dump(thing)
        self.people = {name.decode() for name in re.findall(rb"person-\d{5}", buffer.getvalue())}

    def reducer_override(self, part):
        if isinstance(part, np.ndarray):
            self.shapes.add(part.shape)
        return NotImplemented


def test_a_pickled_one_row_output_holds_no_other_row(case):
    row = take(case.test, [3])
    repaired = case.model.transform(row)
    found = Inventory(repaired)
    assert found.people == set(features(row).index)
    assert max(np.prod(shape) for shape in found.shapes) <= features(repaired).shape[1]


def test_a_one_row_output_holds_no_other_rows_id_in_its_index_levels(twin):
    table = applicants().set_axis([f"person-{number:05}" for number in range(400)]).set_index("sex", append=True)
    assert len(Inventory(table[:1]).people) == 400
    assert Inventory(repair(fitted_on_applicants(twin), table[:1])).people == {"person-00000"}


def test_a_fitted_model_holds_no_training_rows(case):
    found = Inventory(case.model)
    assert not found.people
    assert not [shape for shape in found.shapes if N_TRAIN in shape]
    assert [shape for shape in Inventory(features(case.train)).shapes if N_TRAIN in shape]


def test_a_fitted_model_does_not_grow_with_the_rows(method):
    small, large = (len(pickle.dumps(model)) for model in [fitted_on_applicants(method), fit(method, applicants(8400))])
    assert large - small < 4000  # under a byte for every other row added


def test_metadata_names_the_transformer_and_its_parameters(dataset_case):
    model, metadata = dataset_case.model, dataset_case.repaired.metadata
    assert metadata["transformer"] == f"{type(model).__name__}.transform"
    assert metadata["params"] == {name: getattr(model, name) for name in inspect.signature(type(model)).parameters}
    assert metadata["previous"] == []


def test_an_output_shares_no_memory_with_the_input(dataset_case):
    for name in ["features", "labels", "scores", "instance_weights", "protected_attributes"]:
        assert not np.shares_memory(getattr(dataset_case.repaired, name), getattr(dataset_case.test, name)), name
