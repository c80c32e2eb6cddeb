from django.db import models


class Invitation(models.Model):
    """A link that makes one account. Only its secret's digest is kept."""

    digest = models.CharField(max_length=64, unique=True)
    note = models.TextField()
    by = models.TextField()
    expires = models.DateTimeField()
