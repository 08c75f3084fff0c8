def student(rng, arms, horizon, degrees):
    means = rng.standard_normal(arms)
    return means, means + rng.standard_t(degrees, (horizon, arms))
