"""On PostgreSQL an export reads its next batch on a second connection."""

import pytest
from django.db import DataError, connection

from labeling.corpus.models import Solution
from labeling.overlapping import read_ahead
from tests.factories import make_solution

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("count", [0, 1, 5])
def test_every_batch_comes_once_and_in_order(project, count):
    ids = [make_solution(project).pk for _ in range(count)]
    assert list(read_ahead(lambda pk: Solution.objects.get(pk=pk).pk, ids)) == ids


def test_a_failed_read_comes_after_those_before_it():
    def read(number):
        if number == 2:
            raise DataError("unreadable")
        return number

    batches = read_ahead(read, range(4))
    assert [next(batches), next(batches)] == [0, 1]
    with pytest.raises(DataError, match="unreadable"):
        next(batches)


def test_a_download_that_is_dropped_reads_no_further_and_closes_its_connection():
    used = []

    def read(number):
        Solution.objects.exists()
        used.append(connection.connection)

    batches = read_ahead(read, range(100))
    next(batches)
    batches.close()
    if connection.vendor == "postgresql":
        assert [it.closed for it in used] == [True, True]
    else:
        assert used == [connection.connection]
