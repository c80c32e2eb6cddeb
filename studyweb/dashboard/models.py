from django.db import models


class Invitation(models.Model):
    """A link that makes one account. Only its secret's digest is kept."""

    digest = models.CharField(max_length=64, unique=True)
    note = models.TextField()
    by = models.TextField()
    expires = models.DateTimeField()


class Guess(models.Model):
    """A recent try at a password that has not proved right. `mark` is a keyed hash of the name."""

    mark = models.CharField(max_length=64)
    made = models.DateTimeField()
