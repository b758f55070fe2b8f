"""The components that have no state: data sources, list resources, ephemeral resources, actions and functions.

1. With no prior state there is nothing to plan or align. A handler gets the configuration with its defaults.
2. Results are settled as a resource's are, so what the user wrote keeps its spelling.
"""
