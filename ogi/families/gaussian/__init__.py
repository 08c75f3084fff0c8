"""Normal rewards of known sd, with normal beliefs."""
