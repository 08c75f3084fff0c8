"""The kinds of reward. `family` says what each must offer, and `registry` lists them."""
