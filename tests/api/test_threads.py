import pytest

from bearing_jax import InputError
from bearing_jax.api.threads import in_threads


@pytest.mark.parametrize(("is_large", "most_ahead"), [(False, 4), (True, 0)])
def test_threads_keep_the_order_and_draw_only_a_few_tasks_ahead(is_large, most_ahead):
    drawn = []
    tasks = (drawn.append(each) or each for each in range(20))
    seen = [(each, len(drawn)) for each in in_threads(abs, tasks, lambda _: is_large)]
    assert [each for each, _ in seen] == list(range(20))
    assert max(count - each - 1 for each, count in seen) <= most_ahead


def test_the_results_before_bad_input_come_before_its_error():
    def tasks():
        yield from (1, 2)
        raise InputError("bad")

    seen = []
    with pytest.raises(InputError, match="bad"):
        seen.extend(in_threads(abs, tasks(), lambda _: False))
    assert seen == [1, 2]
