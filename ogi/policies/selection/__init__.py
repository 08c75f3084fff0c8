"""Ways of finding the arm with the highest index, which the policies share."""
