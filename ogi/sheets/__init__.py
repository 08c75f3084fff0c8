"""Reading spreadsheets as people save them."""
