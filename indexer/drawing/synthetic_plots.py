"""The plots of `evaluate synthetic`."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from indexer.drawing.charts import rendered
from indexer.evaluation.synthetic import Experiment
from indexer.evaluation.synthetic_faces import Misses

ANGLES = ("yaw", "pitch")


def draw_experiments(experiments: list[Experiment]) -> Image.Image:
    """The errors of the paper's first experiment over the poses, and then a plot for each."""
    figure = Figure((16, 8), layout="constrained")
    cells = iter(np.ravel(figure.subplots(2, 4)))
    for angle in ANGLES:
        _over_poses(next(cells), next(iter(experiments[1].rows.values())), angle)
    for experiment, axes in zip(experiments, cells, strict=True):
        _means(axes, experiment)
    return rendered(figure)


def _over_poses(axes: Axes, misses: Misses, angle: str) -> None:
    steps = np.unique(misses.true[:, 0])
    cells = (
        (misses.true[:, 0] == yaw) & (misses.true[:, 1] == pitch)
        for pitch in steps
        for yaw in steps
    )
    means = [Misses(misses.true[at], misses.fitted[at]).errors()[angle].mean for at in cells]
    mesh = axes.pcolormesh(steps, steps, np.reshape(means, (len(steps), -1)), vmin=0)
    axes.figure.colorbar(mesh, ax=axes)
    axes.set(xlabel="yaw", ylabel="pitch")
    axes.set_title(f"Mean {angle} error at each pose, in degrees", fontsize=10)


def _means(axes: Axes, experiment: Experiment) -> None:
    names = list(experiment.rows)
    for n, angle in enumerate(experiment.measures):
        means = [misses.errors()[angle].mean for misses in experiment.rows.values()]
        if experiment.axis:
            axes.plot([*map(float, names)], means, marker="o", label=angle)
        else:
            axes.bar(
                np.arange(len(names)) + 0.4 * n - 0.2 * (len(experiment.measures) - 1),
                means,
                0.4,
                label=angle,
            )
            axes.set_xticks(range(len(names)), [fill(name, 16) for name in names], fontsize=8)
    axes.margins(y=0.25)
    axes.set(xlabel=experiment.axis or "", ylabel="mean error, in degrees", ylim=(0, None))
    axes.set_title(experiment.title, fontsize=10)
    axes.legend()
