"""The schema tree: built from an author's classes on first use, checked, then never changed."""
