"""Read spreadsheets as people save them."""
