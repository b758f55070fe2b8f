"""One call from core, and the calls that share a connection.

1. An author's code runs only inside `Call.guard`, so whatever it raises becomes a diagnostic of that call.
2. No text leaves a call before the secrets that the call can see are masked in it.
3. A failure to describe a failure must not stop the state from going back to core.
"""
