"""A short run of the random actions of `python -m benchmarks wandering`."""

from benchmarks.wandering import Wanderer


def test_random_actions_leave_no_fault_and_no_stale_plot(application, tmp_path):
    wanderer = Wanderer(tmp_path, seed=1, examples=("aliased",))
    wanderer.wander(120, check_every=40)
    wanderer.close()
    assert wanderer.faults == []
    assert wanderer.counts["check"] > 0
