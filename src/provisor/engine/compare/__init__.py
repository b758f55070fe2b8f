"""Whether a value is what was asked for, and which element is which.

1. There are two relations. *Same* (schema/sameness.py) asks whether two values mean the same, and judges
   edits. *Satisfies* (satisfaction.py) asks whether an API's value is what was asked for, and judges results.
2. There is one way to pair two collections (pairing.py). Plans and results differ only in the stages that
   they give it.
3. An ambiguous match is no match. An element without a partner takes nothing from any other.
4. Work grows in step with the elements: candidates are found by hash key, and only then compared.
"""
