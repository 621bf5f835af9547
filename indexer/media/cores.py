"""How many photos can be decoded at once."""

import cv2


def cores() -> int:
    """The cores that this process may use. OpenCV heeds its affinity, and a container's quota."""
    return cv2.getNumberOfCPUs()
