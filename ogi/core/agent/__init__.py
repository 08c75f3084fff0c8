"""An agent keeps a policy's beliefs and its pending pulls, and makes its choices."""
