"""The style, text and ticks of every figure."""
