"""What policies play against: the truth, how its rewards reach them, and what is recorded.

Each piece holds one or more runs side by side, in *lanes*, so that both loops can use it.
"""
