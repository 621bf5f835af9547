"""The ways of reading a found face's angles: a module a method."""
