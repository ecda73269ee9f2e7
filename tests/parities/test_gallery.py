import deduplication
import denoising
import map_stages
import numpy as np
from parity_errors import measure

from planted.parities import models, theory


def test_errors_follow_the_theory():
    for noise in 0.02, 0.05:
        assert 2 < measure(models.grid, 80, noise=noise) / noise**2 < 6
    assert measure(models.path, 2000, noise=0.02) > 0.35
    bound = theory.expander_error(0.03, theory.expansion(models.expander(300, degree=6, noise=0).graph))
    assert measure(models.expander, 300, attacked=True, degree=6, noise=0.03) < bound < 0.5
    assert measure(models.ring, 100, reach=8, noise=0.05) == 0


def test_the_worked_examples():
    image, _, result = denoising.measure(60)
    assert result.certificate.optimal
    assert np.mean(result.labels != image.ravel()) < 0.05
    assert deduplication.measure().labels.tolist() == [0, 0, 0, 2, 2, 1, 1, 3]
    assert map_stages.measure("stereo", 5)[0] > map_stages.measure("spin glass", 5)[0]
