"""Every family's indices share these schedules, memos, floors, tables and checks.

Compiled functions take the discount γ as its `odds`, γ / (1 - γ), which keeps its digits as γ nears
1.
"""
