"""The angle convention."""
