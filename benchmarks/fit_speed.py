"""Times `pose_from_points` on one core: a face alone, and in a batch."""

import time

import indexer
from indexer.evaluation.synthetic_faces import snapshots
from indexer.shape_fit.model_files import read_shape_model
from indexer.shipped import shipped


def main() -> None:
    model = read_shape_model(shipped("models") / "shape.npz")
    for some in (model.cut(100), model.dense(100, 53)):
        points = snapshots(some, 10_000, any_roll=False).points_xy
        indexer.pose_from_points(points[0])  # loads the model
        start = time.process_time()
        for face in points[:300]:
            indexer.pose_from_points(face)
        times = {"alone": (time.process_time() - start) / 300}
        for count in (1000, 10_000):
            start = time.process_time()
            indexer.poses_from_points(points[:count])
            times[f"in a batch of {count}"] = (time.process_time() - start) / count
        for name, seconds in times.items():
            print(f"{len(some.mean):>2} points, {name:<20}{1000 * seconds:>7.2f} ms a face")


if __name__ == "__main__":
    main()
