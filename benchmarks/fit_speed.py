"""Times `pose_from_points` on one core: a face alone, and in a batch."""

import time

import indexer
from indexer.evaluation.synthetic_faces import photograph
from indexer.shape_fit.model_files import read_shape_model
from indexer.shipped import shipped


def main() -> None:
    points = photograph(read_shape_model(shipped("models") / "shape.npz"), 40, 80).points_xy[:, :5]
    indexer.pose_from_points(points[0])  # loads the model
    start = time.process_time()
    for face in points[:500]:
        indexer.pose_from_points(face)
    print(f"alone{1000 * (time.process_time() - start) / 500:>22.2f} ms a face")
    for count in (1000, 10_000):
        start = time.process_time()
        indexer.poses_from_points(points[:count])
        each = 1000 * (time.process_time() - start) / count
        print(f"in a batch of {count:<6}{each:>7.2f} ms a face")


if __name__ == "__main__":
    main()
