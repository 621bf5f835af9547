"""Builds every file in `models/`. Each module that is a command says so in its first line."""

import indexer  # noqa: F401 (it turns ONNX Runtime's telemetry off, so it must come first)
