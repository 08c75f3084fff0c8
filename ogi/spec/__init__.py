"""Reading what users write: specs, files of arms, and their own policies."""
