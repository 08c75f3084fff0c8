"""Each kind of reward is a family, with a folder of its own.

`family` says what each offers, and `registry` lists them.
"""
