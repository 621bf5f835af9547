"""A head's angles after the quarter turn of the photo that rights it. It uses no NumPy."""

import math

from indexer.pose.quaternion import quaternion


def righted(yaw: float, pitch: float, roll: float) -> tuple[float, float, float] | None:
    """The yaw, pitch and roll after that turn, to one decimal. None if the head needs no turn."""
    w, x, y, z = quaternion(yaw, pitch, roll)
    twist = math.degrees(math.atan2(2 * w * z, w * w - z * z))  # as in `convention.twist`
    if not (quarters := round(twist / 90)):
        return None
    c, s = math.cos(quarters * math.pi / 4), math.sin(quarters * math.pi / 4)
    w, x, y, z = c * w + s * z, c * x + s * y, c * y - s * x, c * z - s * w
    radians = (
        -math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y)),
        math.asin(max(-1, min(2 * (y * z - w * x), 1))),
        math.atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z)),
    )
    yaw, pitch, roll = (round(math.degrees(angle), 1) for angle in radians)
    return yaw, pitch, roll
