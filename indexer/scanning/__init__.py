"""The run over many files: the walk, what has changed, what is gone, and the pools of workers."""
