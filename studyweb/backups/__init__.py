"""A backup is a zip: the site's rows as a SQLite database, whichever it runs on, its secret, and its files."""
