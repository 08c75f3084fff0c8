"""Turn real counts into a split of the traffic, or a verdict on the arms."""
