"""Denoise a black and white image: neighbours tend to agree, and each pixel is a noisy label."""

import numpy as np
from gallery import finish, panels

from planted.parities import Grid, recover


def measure(side=200, noise=0.2):
    """Return an image, its noisy copy, and the result."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    image = (np.sin(7 * np.hypot(x, y) + 2 * np.arctan2(y, x)) > 0).astype(int)
    noisy = image ^ (np.random.default_rng(0).random(image.shape) < noise)
    prior = Grid(np.ones((side, side - 1)), np.ones((side - 1, side)))
    return image, noisy, recover(prior, side=noisy, side_weight=np.log(1 / noise - 1))


if __name__ == "__main__":
    image, noisy, result = measure()
    figure, axes = panels(3)
    for ax, shown in zip(axes, (image, noisy, result.labels.reshape(image.shape)), strict=True):
        ax.imshow(shown, cmap="gray")
        ax.set(title=f"{np.mean(shown != image):.1%} wrong", xticks=[], yticks=[])
    print(result.summary())
    finish(figure)
