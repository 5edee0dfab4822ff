import os
import threading
import time

import pytest
from support import python, text_file

from reportgen import InputError
from reportgen.errors import choose
from reportgen.running.helper import HelperDied
from reportgen.running.run import Cancelled, Run


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_keep_their_order(jobs):
    with Run(jobs) as run:
        assert run.map(pow, [(2, power) for power in range(50)]) == [
            2**power for power in range(50)
        ]


def test_tasks_run_where_they_are_told():
    with Run(2) as run:
        assert run.start(os.getpid, place="here").result() == os.getpid()
        assert run.start(os.getpid, place="helper").result() != os.getpid()


def test_what_is_waited_for_goes_first():
    order = []
    with Run(1) as run:
        background = run.start(order.append, "background")
        run.map(order.append, [("first",), ("second",)])
        background.result()
    assert order == ["first", "second", "background"]


def test_a_crash_fails_only_its_own_task():
    with Run(2) as run:
        crash = run.start(os._exit, 1, place="helper")
        later = run.start(pow, 2, 3, place="helper")
        with pytest.raises(HelperDied):
            crash.result()
        assert later.result() == 8


def test_a_refusal_comes_back_from_a_helper_as_it_was():
    with Run(1) as run, pytest.raises(InputError, match="Unknown model"):
        run.start(choose, "x", ["tree"], "model", "模型", place="helper").result()


def test_another_thread_can_cancel_a_wait():
    with Run(2) as run:
        task = run.start(time.sleep, 600, place="helper")
        threading.Thread(target=run.cancel).start()
        with pytest.raises(Cancelled):
            task.result()
        with pytest.raises(Cancelled):
            run.report("a later step")


def test_a_script_needs_no_main_guard_and_its_neighbours_do_not_reach_the_helpers(tmp_path):
    script = "from reportgen.running.run import Run\nprint('start')\nwith Run(2) as run:\n    print(run.start(pow, 2, 5, place='helper').result())"
    text_file(tmp_path, "raise SystemExit('a student wrote this')", "random.py")
    done = python(text_file(tmp_path, script, "scripts/script.py"), cwd=tmp_path)
    assert (done.stdout.split(), done.stderr) == (["start", "32"], "")
