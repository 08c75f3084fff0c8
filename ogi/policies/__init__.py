"""The built-in policies, a file each, and in `machinery` what they share. `registry` lists them."""
