import json
from itertools import product

import numpy as np
import pytest

import planted
from planted.markov import METHODS, Model, models, most_likely


def random_model(rng):
    binary = rng.random() < 0.4
    states, factors = np.full(7, 2) if binary else rng.integers(1, 4, 7), []
    for _ in range(rng.integers(25)):
        scope = rng.permutation(7)[: rng.integers(3 if binary else 5)]
        table = np.exp(2 * rng.normal(size=states[scope]))
        factors.append((scope, table * (binary or rng.random(table.shape) > 0.07)))
    return Model(states, factors)


@pytest.mark.parametrize("method", METHODS.names)
def test_answers_and_bounds_equal_brute_force(method):
    stages = set()
    for seed in range(120):
        rng = np.random.default_rng(seed)
        model, observed = random_model(rng), {0: 0} if seed % 3 == 0 else {}
        most = max(model.log_value(each) for each in product(*map(range, model.states)) if not (observed and each[0]))
        if most == -np.inf:
            with pytest.raises(planted.InputError, match="probability zero"):
                most_likely(model, observed, method=method, prove=True)
            continue
        proved, quick = (most_likely(model, observed, method=method, prove=prove) for prove in (True, False))
        assert proved.certificate.optimal
        assert proved.value == pytest.approx(most) == model.log_value(proved.assignment)
        assert -np.inf < quick.value <= most + 1e-9 <= quick.certificate.bound + 2e-9
        stages.add(proved.stage)
    assert stages >= {"relaxation", "branching" if method == "lp" else "cycles"}


def test_files_round_trip_with_evidence(command, saved, tmp_path):
    model = models.tagging(8).model
    path = saved(model.to_uai().replace("\n", "\r\n").lower(), "m.uai")
    for text in "1 3 2", "1\n1 3 2\n":
        printed = json.loads(
            command("map", path, "--evidence", saved(text, "e"), "--json", "--report", tmp_path / "r.html").stdout
        )
        assert printed["assignment"][3] == 2
        assert printed["value"] == most_likely(model, {3: 2}).value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("FACTORS 1 2", "starts with MARKOV or BAYES"),
        ("MARKOV\n2\n2 2\n1\n2 0 2\n4 1 1 1 1", "line 5: factor 0 names variable 2"),
        ("MARKOV\n2\n2 2\n1\n2 0 1\n3 1 1 1", "line 6: the table of factor 0 has 3 entries"),
        ("MARKOV\n2\n2 2\n1\n2 0 1\n4\n1 1\n1 x", "line 8: the table of factor 0 needs finite"),
        ("MARKOV\n2\n2 2\n1\n2 0 1\n4 1 1 1", "ends before"),
        ("MARKOV\n1\n2\n1\n1 0\n2 1 -1", "0 or more"),
        ("MARKOV\n1\n2\n1\n1 0\n2 1 1 1", "more after"),
        ("MARKOV 1000000000000 2 2", "ends before"),
        ("MARKOV 1 1000000000000 0", "memory"),
        ("MARKOV 1 2 1 1 0 2 0 0", "probability zero"),
    ],
)
def test_bad_files_are_refused(command, saved, text, cause):
    refusal = command("map", saved(text, "m.uai"))
    assert refusal.exit_code == 2
    assert cause in refusal.stderr
