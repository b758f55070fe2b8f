"""A provider's documentation in the Registry's layout, from its classes and example files."""
