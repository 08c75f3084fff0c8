"""The drivers, each of which moves an agent through its steps.

They read and write no files.
"""

# Raise it when the same seed gives other means or rewards, or they reach a policy otherwise.
REVISION = 1
