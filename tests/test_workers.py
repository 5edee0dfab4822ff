import os

from reportgen.workers import Workers


def test_typesetting_goes_to_a_helper_that_was_prepared_for_it(tmp_path):
    with Workers(4) as workers:
        workers.prepare_typesetters(os.chdir, tmp_path)
        # Spare tasks keep their order, so these come after the preparation.
        places = [workers.submit(os.getcwd, place="typesetter", turn="spare") for _ in range(200)]
        assert {place.result() for place in places} == {str(tmp_path.resolve())}
