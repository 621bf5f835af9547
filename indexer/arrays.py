"""Names for the arrays that pass between stages. Docstrings give their shapes."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs don't track element types, so these say what is meant without enforcing it.
Pixels: TypeAlias = NDArray[Any]  # uint8: (h, w) grey or (h, w, 3) RGB
Floats: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]  # bool
